#include "detector/check/unchecked/unchecked_code.h"

#include "detector/check/checker.h"
#include "detector/check/intercept/schedulers.h"
#include "detector/check/memory/stacks.h"
#include "runtime/platform/function_entries.h"

/// Null if the program hides it.
extern "C" [[gnu::weak, gnu::visibility("default")]] void programsMain() asm("main");

namespace spawnsan {
namespace {

/// A list that needs neither a constructor nor a lock, since locks come back to this library.
class Remarks {
public:
  struct Remark {
    std::string text;
    const void *code;
    const Remark *next;
  };

  void add(const char *text, const void *code) {
    for (const Remark *remark = first(); remark; remark = remark->next)
      if (remark->code == code) return;
    auto *remark = new Remark{text, code, first_};
    while (!first_.compare_exchange_weak(remark->next, remark)) continue;
  }
  [[nodiscard]] const Remark *first() const { return first_; }

private:
  std::atomic<const Remark *> first_ = nullptr;
};

constinit Remarks constructs;
constinit Remarks keywords;

} // namespace

void rememberConstruct(const char *what, const void *caller) { constructs.add(what, caller); }

void rememberKeywords(const char *source, const void *constructor) { keywords.add(source, constructor); }

UncheckedCode::UncheckedCode(Checker &checker)
    : origins(checker.options.trusted), guesses(checker.detector), checker_(checker) {}

const Site *UncheckedCode::currentSite() const {
  return checker_.caller() != kNobody ? &checker_.detector.state().siteFor(checker_.caller()) : nullptr;
}

std::string UncheckedCode::here() const {
  return describePlace(userLocationOf(checker_.detector.state(), checker_.caller()));
}

bool UncheckedCode::isUnderOptOut() const {
  const HotState &state = checker_.detector.state();
  for (Handle at = checker_.caller(); at != kNobody; at = state.recordFor(at).caller)
    if (state.siteFor(at).kind == SiteKind::OptOutCall) return true;
  return false;
}

bool UncheckedCode::isChecking() const {
  return !checker_.detector.isIdle() && checker_.detector.isCheckingEnabled();
}

void UncheckedCode::callOut(const void *target, Callee *callee, std::uint32_t uses,
                            std::span<const void *const> pointers) {
  if (platform::isCheckedFunction(platform::pastStub(target))) {
    if (callee) callee->isSettled = true;
    return;
  }
  lastCall_ = {currentSite()->location.get(), target, callee ? callee->symbol() : nullptr};
  if (!isChecking() && !keywords.first()) return;

  const Origin &origin = origins.ofFunction(target, lastCall_.symbol);
  if (origin.kind <= Origin::Modelled || (origin.kind == Origin::StandardLibrary && uses == 0)) {
    if (callee) callee->isSettled = true;
    return;
  }
  ranSuspectCode_ |= origin.isSuspect();
  if (!isChecking()) return;
  if (origin.kind == Origin::PlainObject && !origin.isTrusted) return reportPlainObject(origin, " called ");
  noteLibrary(origin, uses != 0);
  if (origin.isTrusted) return;
  for (std::size_t index = 0; uses != 0; ++index, uses >>= 8)
    guesses.access(pointers[index], static_cast<PointerUse>(uses & 0xFF), checker_.caller(), &origin);
}

void UncheckedCode::passCallback(const void *function) {
  if (!isChecking()) return;
  const Origin &origin = origins.ofFunction(function);
  if (origin.kind == Origin::PlainObject && !origin.isTrusted) reportPlainObject(origin, " passed on ");
}

void UncheckedCode::reportPlainObject(const Origin &origin, const char *verb) {
  if (!reportedFiles_.insert(origin.file).second) return;
  const OwnWork scope;
  checker_.reporter->cannotVouch("parallel code at " + here() + verb +
                                 (origin.function.empty() ? "a function" : origin.function) + " in " +
                                 origin.file + ", which was not built for checking; " + adviceFor(origin));
}

void UncheckedCode::noteLibrary(const Origin &origin, bool getsPointers) {
  if (!notedFunctions_.insert({&origin, getsPointers}).second) return;
  const OwnWork scope;
  checker_.reporter->note("parallel code called into " + origin.file +
                          ", whose own accesses are not checked");
  if (checker_.options.verbose && getsPointers && !origin.function.empty())
    checker_.reporter->note("parallel code passed a pointer to " + origin.function +
                            ", whose accesses are not checked");
}

bool UncheckedCode::trustsScheduler(const void *target, const char *symbol) {
  if (checker_.options.trusted.empty()) return false;
  const Origin &origin = origins.ofFunction(target, symbol);
  const void *real = origin.kind == Origin::Modelled ? realScheduler(symbol, target) : nullptr;
  return real ? origins.ofFunction(real).isTrusted : origin.isTrusted;
}

void UncheckedCode::startConstruct(const char *what, const void *scheduler, const char *symbol) {
  lastConstruct_ = currentSite()->location.get();
  if (isUnderOptOut() || (scheduler && trustsScheduler(scheduler, symbol))) return;
  if (!constructPlaces_.insert(userLocationOf(checker_.detector.state(), checker_.caller())).second) return;
  const OwnWork scope;
  checker_.reporter->cannotVouch(
      std::string(what) + " ran unchecked at " + here() +
      "; if it is known to be safe, call it from a no_sanitize(\"thread\") function");
}

void UncheckedCode::enterScheduler(const char *what, const void *caller) {
  const Site *site = currentSite();
  if (site && (site->kind == SiteKind::ModelledCall || site->location.get() == lastConstruct_)) return;
  if (isUnderOptOut()) return;
  // A tail call leaves no other trace of the function that made it.
  const Origin *called = site && site->location.get() == lastCall_.place
                             ? &origins.ofFunction(lastCall_.target, lastCall_.symbol)
                             : nullptr;
  if (called && called->isTrusted) return;
  if (!schedulerCallers_.insert(caller).second) return;
  const Origin origin = origins.at(caller);
  if (!origin.isTrusted) reportForeignConstruct(what, called && called->isSuspect() ? *called : origin);
}

void UncheckedCode::reportForeignConstruct(const char *what, const Origin &origin) {
  const OwnWork scope;
  checker_.reporter->cannotVouch(std::string(what) + " ran unchecked in " + origin.file + "; " +
                                 adviceFor(origin));
}

void UncheckedCode::finish() {
  for (const Remarks::Remark *construct = constructs.first(); construct; construct = construct->next)
    if (const Origin origin = origins.at(construct->code); !origin.isTrusted)
      reportForeignConstruct(construct->text.c_str(), origin);

  // The keywords leave nothing to hear at run time, so they count unless no such code can have been called.
  const bool mayHaveRun = ranSuspectCode_ || !programsMain ||
                          !platform::isCheckedFunction(reinterpret_cast<const void *>(programsMain));
  for (const Remarks::Remark *unit = keywords.first(); unit; unit = unit->next) {
    const Origin &origin = origins.ofFunction(unit->code);
    if (origin.isTrusted || origins.trusts(unit->text)) continue;
    // A header that -include brought in takes its source file for "<built-in>".
    const std::string subject =
        "the Cilk keywords of " + (unit->text.starts_with('<') ? "a source file" : unit->text);
    if (origin.kind == Origin::Checked)
      checker_.reporter->cannotVouch(subject +
                                     " were compiled away by <cilk/cilk_stub.h>; remove that header");
    else if (mayHaveRun)
      checker_.reporter->cannotVouch(subject + ", in " + origin.file + ", were not compiled for checking; " +
                                     adviceFor(origin));
  }
}

} // namespace spawnsan

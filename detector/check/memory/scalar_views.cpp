#include "detector/check/memory/scalar_views.h"

#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"

namespace spawnsan {
namespace {

/// Null while checking is disabled.
const Location *currentPlace() {
  const Checker *checker = activeChecker;
  if (!checker || !checker->detector.isCheckingEnabled()) return nullptr;
  return userLocationOf(checker->detector.state(), checker->caller());
}

void reportMisuse(const Location *place, const char *verb, const char *advice) {
  // A loop would otherwise word the same warning in every iteration.
  static constinit const Location *last = nullptr;
  if (!place || !activeChecker || std::exchange(last, place) == place) return;
  activeChecker->reporter->cannotVouch(
      std::string("a reducer is ") + verb + " at " + describePlace(place) +
      " before the sync that reduces its views, so the result depends on the schedule; " + advice);
}

} // namespace

ScalarView::ScalarView(const void *view, std::size_t size) : size_(size <= sizeof identity_ ? size : 0) {
  identity_ = valueOf(view);
}

std::uint64_t ScalarView::valueOf(const void *view) const {
  std::uint64_t value = 0;
  std::memcpy(&value, view, size_);
  return value;
}

void ScalarView::noteUse(__spawnsan_view_use use) {
  if (use != __SPAWNSAN_VIEW_WRITE && use != __SPAWNSAN_VIEW_WRITE_OR_HOLD) {
    wasRead_ = use != __SPAWNSAN_VIEW_UPDATE;
  } else if (!wasRead_ && !overwrittenAt_) {
    overwrittenAt_ = currentPlace();
    mayBeHolder_ = use == __SPAWNSAN_VIEW_WRITE_OR_HOLD;
  }
}

void ScalarView::reportCopy() { reportMisuse(currentPlace(), "read", "sync first"); }

void ScalarView::takeIn(const ScalarView &right) {
  if (!right.overwrittenAt_ || wasRead_) return;
  overwrittenAt_ = right.overwrittenAt_;
  mayBeHolder_ = right.mayBeHolder_;
}

void ScalarView::reduce(__cilk_reduce_fn callback, void *left, void *own) const {
  if (!overwrittenAt_) return callback(left, own);
  const std::uint64_t before = valueOf(left);
  const std::uint64_t serial = valueOf(own);
  callback(left, own);
  if (const std::uint64_t after = valueOf(left); after != serial && !(mayBeHolder_ && after == before))
    reportMisuse(overwrittenAt_, "overwritten", "sync first, or use a holder for scratch space");
}

} // namespace spawnsan

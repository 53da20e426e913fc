// Connects the scheduler of strands to the checker.
#include "detector/check/bystander.h"
#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"
#include "detector/check/process.h"
#include "runtime/strands/fiber.h"

#include <malloc.h>
#include <set>

/// The one that the program calls: see own_memory.cpp.
extern "C" void __real_free(void *block);

namespace spawnsan::strands::host {
namespace {

constinit Checker *carried = nullptr;

const Location *currentPlace() {
  return userLocationOf(activeChecker->detector.state(), activeChecker->caller());
}

std::string here(const char *what) { return what + (", at " + place()); }

bool isNews(const char *what) {
  static auto *const kSaid = new std::set<std::pair<const char *, const Location *>>;
  return activeChecker && kSaid->emplace(what, currentPlace()).second;
}

/// Null unless something is parallel to the running strand.
Detector *busyDetector() {
  return activeChecker && !activeChecker->detector.isIdle() ? &activeChecker->detector : nullptr;
}

LockId idOf(const volatile void *lock, LockKind kind) {
  return activeChecker->detector.lockAt(addressOf(lock)) | (kind == LockKind::Rule ? kImplicitLock : 0);
}

} // namespace

Events *events() {
  Checker *checker = activeChecker;
  if (!checker) return nullptr;
  checker->spawns.promoteAll();
  return &checker->strands;
}

bool isFollowed() { return activeChecker != nullptr; }
bool isInParallelCode() { return busyDetector() != nullptr; }

void leaveWorker() { carried = std::exchange(activeChecker, nullptr); }

void enterWorker() {
  activeChecker = carried;
  if (carried)
    __spawnsan_state = &carried->detector.state().header;
  else
    becomeBystander();
}

bool followsThread(const void *routine) {
  activeChecker->log->noteThreadStart();
  const Origin &origin = activeChecker->unchecked.origins.ofFunction(routine);
  if (origin.kind == Origin::PlainObject && origin.isSuspect() && isNews("plain thread"))
    activeChecker->reporter->cannotVouch("the thread that starts at " + place() + " runs code in " +
                                         origin.file + ", which was not built for checking; " +
                                         adviceFor(origin));
  return origin.kind <= Origin::Modelled;
}

void borrowed(unsigned worker) {
  if (activeChecker) activeChecker->strands.borrowed(worker);
}

void prepareToFork(const void *frame) {
  if (activeChecker) activeChecker->strands.prepareToFork(frame);
}

/// An address would differ from run to run, and with it the schedule.
std::uintptr_t site() {
  const Handle caller = activeChecker->caller();
  if (caller == kNobody) return 0;
  constexpr std::uintptr_t kColumns = 37;
  // Each lock and each atomic update asks.
  static constinit std::array<std::pair<SiteKey, std::uintptr_t>, 256> recent{};
  const SiteKey key = activeChecker->detector.siteKeyOf(caller);
  auto &[known, site] = recent[key.hash()];
  if (std::exchange(known, key) == key) return site;
  site = 0;
  for (const Location *at = activeChecker->detector.state().siteFor(caller).location.get(); at;
       at = at->inlinedAt.get())
    site = (((site * kColumns) + at->line) * kColumns) + at->column;
  return site;
}

std::string place() { return describePlace(activeChecker ? currentPlace() : nullptr); }

void beginObject(std::span<const char> bytes) {
  if (Checker *checker = activeChecker) checker->detector.birth(addressOf(bytes.data()), bytes.size());
}

void endObject(std::span<const char> bytes) {
  if (Checker *checker = activeChecker)
    checker->detector.write(addressOf(bytes.data()), bytes.size(), checker->caller());
}

void *allocate(std::size_t size, std::size_t alignment) { return memalign(alignment, size); }
void deallocate(void *block) { __real_free(block); }

void locked(const volatile void *lock, LockKind kind) {
  Checker *checker = activeChecker;
  if (!checker) return;
  checker->detector.acquire(idOf(lock, kind), kind == LockKind::Shared);
  if (kind == LockKind::Rule || checker->detector.isIdle()) return;
  acquired(lock);
  Worker &worker = *currentFiber().worker;
  if (kind != LockKind::Named && !worker.mayHaveOwnLock)
    worker.mayHaveOwnLock =
        worker.isDistinct() || (worker.hasDealt && checker->strands.mayBeReplicated(addressOf(lock)));
  if (worker.mayHaveOwnLock) checker->detector.tellEveryExemption();
}

void unlocked(const volatile void *lock, LockKind kind, bool isTiedToThread) {
  Checker *checker = activeChecker;
  if (!checker) return;
  const LockId id = idOf(lock, kind);
  if (isTiedToThread && checker->detector.mayHaveChangedThreads(id) && isNews("tied"))
    checker->reporter->cannotVouch(here(
        "a recursive, error-checking or write-locked lock was held across a spawn, and so may be released "
        "by another thread than took it, which fails; use a plain mutex, or release it before the spawn"));
  checker->detector.release(id);
  if (kind != LockKind::Rule) released(lock);
}

void released(const volatile void *object) {
  Detector *detector = busyDetector();
  if (!detector) return;
  detector->handOvers().release(addressOf(object), HandOvers::Sequence::Continued);
  detector->outdateRecords();
  detector->refreshRecords();
}

void acquired(const volatile void *object) {
  Detector *detector = busyDetector();
  if (!detector) return;
  detector->handOvers().acquire(addressOf(object));
  activeChecker->trials.retries().noteAcquire(*detector, activeChecker->caller());
}

void fenced() { __spawnsan_fence(std::memory_order_seq_cst); }

bool spinsForGood() { return activeChecker && activeChecker->livelock.isCertain(); }

void note(const char *what) {
  if (isNews(what)) activeChecker->reporter->note(here(what));
}

void cannotCheck(const char *what) {
  if (isNews(what)) activeChecker->reporter->cannotVouch("SpawnSan cannot check " + here(what));
}

void cannotRun(const char *what) {
  stop(std::string("it cannot run ") + (activeChecker ? here(what) : what));
}

void stop(const std::string &reason) { stopProcess(reason); }

} // namespace spawnsan::strands::host

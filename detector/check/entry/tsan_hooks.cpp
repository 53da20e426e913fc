// What a program tells ThreadSanitizer, through <sanitizer/tsan_interface.h> or the dynamic annotations.
#include "detector/check/checker.h"
#include "runtime/platform/libc.h"
#include "runtime/strands/polling.h"
#include "runtime/strands/strands.h"

#include <map>

using namespace spawnsan;
using strands::LockKind;

namespace {

// As in the header, which comes with compiler-rt.
constexpr unsigned kReadLock = 1U << 3;
constexpr unsigned kTryLockFailed = 1U << 5;
constexpr unsigned kRecursiveLock = 1U << 6;
constexpr unsigned kRecursiveUnlock = 1U << 7;

void ignoreAccesses() {
  if (Checker *checker = activeChecker) checker->detector.disableChecking();
}

void heedAccesses() {
  if (Checker *checker = activeChecker) checker->detector.enableChecking();
}

void letTrialStepIn(strands::Step step, const volatile void *object) {
  if (activeChecker && strands::isScheduled()) strands::reach(step, object);
}

/// A store to an atomic ends the releases made through it, but must not end those that annotate it. So these
/// are also kept under an address that no object has.
const void *annotationOf(const volatile void *object) {
  return reinterpret_cast<const void *>(~addressOf(object)); // NOLINT(performance-no-int-to-ptr): only a key
}

void release(const volatile void *object) {
  letTrialStepIn(strands::Step::Give, object);
  strands::host::released(object);
  strands::host::released(annotationOf(object));
}

/// How many times over each exclusive lock is held.
std::map<const volatile void *, int> &depths() {
  static auto *const kDepths = new std::map<const volatile void *, int>;
  return *kDepths;
}

void lock(const volatile void *mutex, bool isShared, int times) {
  if (!activeChecker) return;
  if (!isShared) depths()[mutex] += times;
  for (; times > 0; --times) strands::host::locked(mutex, isShared ? LockKind::Shared : LockKind::Exclusive);
}

/// Returns how many times it released the lock.
int unlock(const volatile void *mutex, bool isWhole) {
  if (!activeChecker) return 0;
  letTrialStepIn(strands::Step::Give, mutex);
  int times = 1;
  if (const auto held = depths().find(mutex); held != depths().end()) {
    if (isWhole) times = held->second;
    held->second -= times;
    if (held->second <= 0) depths().erase(held);
  }
  for (int time = 0; time < times; ++time)
    strands::host::unlocked(mutex, LockKind::Exclusive, /*isTiedToThread=*/false);
  return times;
}

void excuse(const volatile void *start, std::size_t size) {
  if (Checker *checker = activeChecker) checker->perWorker.add(addressOf(start), size);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter): each annotation takes a file and a
// line
#define IGNORED(name)                                                                                        \
  SPAWNSAN_EXPORT long name() { return 0; }
#define MEANT(name)
#include "runtime/support/tsan_interface.def"

SPAWNSAN_EXPORT void __tsan_acquire(void *object) {
  strands::host::acquired(object);
  strands::host::acquired(annotationOf(object));
}
SPAWNSAN_EXPORT void __tsan_release(void *object) { release(object); }

// What a mutex does to its own fields, between a `pre` and its `post`, is not checked.
SPAWNSAN_EXPORT void __tsan_mutex_pre_lock(void *mutex, unsigned /*flags*/) {
  if (activeChecker && strands::isScheduled()) strands::approach(mutex);
  ignoreAccesses();
}

SPAWNSAN_EXPORT void __tsan_mutex_post_lock(void *mutex, unsigned flags, int recursion) {
  heedAccesses();
  if ((flags & kTryLockFailed) == 0)
    lock(mutex, (flags & kReadLock) != 0, (flags & kRecursiveLock) != 0 ? recursion : 1);
}

SPAWNSAN_EXPORT int __tsan_mutex_pre_unlock(void *mutex, unsigned flags) {
  const int times = unlock(mutex, (flags & kRecursiveUnlock) != 0);
  ignoreAccesses();
  return times;
}

SPAWNSAN_EXPORT void __tsan_mutex_post_unlock(void *, unsigned) { heedAccesses(); }
SPAWNSAN_EXPORT void __tsan_mutex_pre_signal(void *, unsigned) { ignoreAccesses(); }
SPAWNSAN_EXPORT void __tsan_mutex_post_signal(void *, unsigned) { heedAccesses(); }
SPAWNSAN_EXPORT void __tsan_mutex_pre_divert(void *, unsigned) { heedAccesses(); }
SPAWNSAN_EXPORT void __tsan_mutex_post_divert(void *, unsigned) { ignoreAccesses(); }

SPAWNSAN_EXPORT void __tsan_external_read(void *object, void * /*caller*/, void * /*tag*/) {
  if (Checker *checker = activeChecker) checker->detector.read(addressOf(object), 1, checker->caller());
}

SPAWNSAN_EXPORT void __tsan_external_write(void *object, void * /*caller*/, void * /*tag*/) {
  if (Checker *checker = activeChecker) checker->detector.write(addressOf(object), 1, checker->caller());
}

SPAWNSAN_EXPORT void __tsan_ignore_thread_begin() { ignoreAccesses(); }
SPAWNSAN_EXPORT void __tsan_ignore_thread_end() { heedAccesses(); }

SPAWNSAN_EXPORT void AnnotateHappensBefore(const char *, int, void *object) { release(object); }
SPAWNSAN_EXPORT void AnnotateHappensAfter(const char *, int, void *object) { __tsan_acquire(object); }
SPAWNSAN_EXPORT void WTFAnnotateHappensBefore(const char *, int, void *object) { release(object); }
SPAWNSAN_EXPORT void WTFAnnotateHappensAfter(const char *, int, void *object) { __tsan_acquire(object); }

SPAWNSAN_EXPORT void AnnotateRWLockAcquired(const char *, int, void *mutex, long isWriter) {
  lock(mutex, isWriter == 0, 1);
}
SPAWNSAN_EXPORT void AnnotateRWLockReleased(const char *, int, void *mutex, long) { unlock(mutex, false); }

// ThreadSanitizer too ignores both reads and writes for either pair.
SPAWNSAN_EXPORT void AnnotateIgnoreReadsBegin(const char *, int) { ignoreAccesses(); }
SPAWNSAN_EXPORT void AnnotateIgnoreReadsEnd(const char *, int) { heedAccesses(); }
SPAWNSAN_EXPORT void AnnotateIgnoreWritesBegin(const char *, int) { ignoreAccesses(); }
SPAWNSAN_EXPORT void AnnotateIgnoreWritesEnd(const char *, int) { heedAccesses(); }

SPAWNSAN_EXPORT void AnnotateBenignRace(const char *, int, void *start, const char *) { excuse(start, 1); }
SPAWNSAN_EXPORT void AnnotateBenignRaceSized(const char *, int, void *start, std::size_t size, const char *) {
  excuse(start, size);
}
SPAWNSAN_EXPORT void WTFAnnotateBenignRaceSized(const char *, int, void *start, std::size_t size,
                                                const char *) {
  excuse(start, size);
}
// NOLINTEND(readability-identifier-naming,readability-named-parameter)

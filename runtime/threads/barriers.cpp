// A barrier of pthreads does not say which threads meet at it, so it is a hand-over from each to all.
#include "runtime/platform/glibc_threads.h"
#include "runtime/strands/polling.h"

#include <map>

using namespace spawnsan;

SPAWNSAN_EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier) noexcept {
  // Kept apart from the barrier, which the first to leave may destroy.
  static auto *const kWaiting = new std::map<const void *, std::vector<bool *>>;
  const auto &terms = *reinterpret_cast<const platform::Barrier *>(barrier);
  if (!strands::isScheduled() || terms.isShared != 0) return SPAWNSAN_REAL(pthread_barrier_wait)(barrier);
  strands::reach(strands::Step::Give, barrier);
  strands::host::released(barrier);
  bool mayLeave = false;
  std::vector<bool *> &waiting = (*kWaiting)[barrier];
  waiting.push_back(&mayLeave);
  const bool isLast = waiting.size() == terms.count;
  if (isLast) {
    for (bool *each : waiting) *each = true;
    kWaiting->erase(barrier);
    strands::wake(barrier);
  }
  strands::waitUntil({.key = barrier, .what = "a barrier"}, [&] { return mayLeave; });
  strands::host::acquired(barrier);
  return isLast ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

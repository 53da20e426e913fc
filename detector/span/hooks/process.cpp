// The start and the end of a profiled process, and the calls of cilkscale.h between them.
#include "detector/span/hooks/heap.h"
#include "detector/span/hooks/profiler.h"
#include "detector/span/hooks/results.h"
#include "runtime/abi/profile.h"
#include "runtime/include/cilk/cilkscale.h"
#include "runtime/threads/thread.h"

#include <atomic>
#include <dlfcn.h>
#include <link.h>
#include <mutex>
#include <unistd.h>

using namespace spawnsan::span;

namespace {

struct Process {
  pid_t id = getpid();
  Results results;
  Profiler profiler{__spawnsan_tally};
  std::mutex mutex; ///< Any thread may load a library, or dump a region.
};

/// Never freed, since other threads may run on after the exit handlers.
constinit Process *process = nullptr;
constinit std::atomic<bool> otherThreadRan = false;

/// The counters are read at exit.
void keepLoaded(const void *address) {
  Dl_info symbol{};
  link_map *file = nullptr;
  if (dladdr1(address, &symbol, reinterpret_cast<void **>(&file), RTLD_DL_LINKMAP) != 0 &&
      *file->l_name != '\0')
    dlopen(file->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/// Every instrumented file depends on this library, so its destructor runs after theirs.
[[gnu::destructor]] void finishAtExit() {
  // The child of a fork would report its parent's work again. Another thread cannot stop the measured one.
  if (!activeProfiler || process->id != getpid()) return;
  spawnsan::threads::finishThreads();
  const std::scoped_lock lock(process->mutex);
  Profile profile = std::exchange(activeProfiler, nullptr)->finish();
  profile.peakHeap = peakHeapBytes();
  if (otherThreadRan)
    profile.notes.emplace_back(
        "a thread that a prebuilt library started ran instrumented code; it is not measured, "
        "but the work of lines and functions includes it");
  process->results.finish(profile);
}

} // namespace

constinit thread_local Tally __spawnsan_tally{};

void __spawnsan_profile_register(Counter *counters, std::size_t count) noexcept {
  const int programErrno = errno;
  keepLoaded(counters);
  if (!process) {
    process = new Process;
    activeProfiler = &process->profiler;
    startMeasuringHeap();
  }
  const std::scoped_lock lock(process->mutex);
  process->profiler.addCounters({counters, count});
  errno = programErrno;
}

void __spawnsan_profile_make_room() noexcept {
  if (activeProfiler) return activeProfiler->makeRoom();
  static constinit std::array<Charge, 1024> neverRead{};
  __spawnsan_tally.cursor = neverRead.begin();
  __spawnsan_tally.limit = neverRead.end();
  if (process) otherThreadRan = true;
}

wsp_t __spawnsan_wsp_getworkspan() {
  const auto [work, span, burdenedSpan] = activeProfiler ? activeProfiler->soFar() : WorkSpan{};
  return {work.nanoseconds,  span.nanoseconds,  burdenedSpan.nanoseconds,
          work.instructions, span.instructions, burdenedSpan.instructions};
}

void __spawnsan_wsp_dump(wsp_t wsp, const char *tag) {
  if (!process || process->id != getpid()) return;
  const std::scoped_lock lock(process->mutex);
  process->results.addRegion({tag ? tag : "",
                              {{wsp.work_instructions, wsp.work},
                               {wsp.span_instructions, wsp.span},
                               {wsp.bspan_instructions, wsp.bspan}}});
}

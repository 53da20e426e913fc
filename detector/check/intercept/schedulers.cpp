#include "detector/check/intercept/schedulers.h"

#include "detector/check/checker.h"
#include "detector/check/process.h"
#include "runtime/platform/libc.h"

namespace spawnsan {
namespace {

constexpr const char *kOpenMpConstruct = "an OpenMP construct";

/// A tail call with these arguments passes on any number of integers and pointers, since it leaves the stack
/// alone.
using Entry = void *(void *, void *, void *, void *, void *, void *);

enum class Counts : std::uint8_t {
  Always,
  InParallelCode, ///< It shares out work in the caller's team, of which the library knows nothing.
};

struct Scheduler {
  const char *symbol;
  const char *construct;
  Counts counts;
  std::atomic<const void *> real = nullptr;

  Entry *enter(const void *caller) {
    Checker *checker = activeChecker;
    if (checker && (counts == Counts::Always || !checker->detector.isIdle()))
      checker->unchecked.enterScheduler(construct, caller);
    else if (counts == Counts::Always)
      rememberConstruct(construct, caller);
    if (!real) real = find(caller);
    return reinterpret_cast<Entry *>(const_cast<void *>(real.load()));
  }

  const void *find(const void *caller) const {
    if (const void *definition = realScheduler(symbol, caller)) return definition;
    stopProcess("no library defines " + demangle(symbol) +
                "; link the shared one that does, after -Wl,--no-as-needed");
  }
};

} // namespace

const void *realScheduler(const char *symbol, const void *user) {
  const OwnWork scope;
  const void *definition = definitionFor(
      symbol, user, [](const void *found) { return fileAt(found).start != fileAt(kOpenMpConstruct).start; });
  // Its address is kept, so the library must stay.
  if (definition) dlopen(fileAt(definition).path.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  return definition;
}

} // namespace spawnsan

using namespace spawnsan;

// NOLINTBEGIN(bugprone-macro-parentheses): it defines a function
#define INTERCEPT(symbol, construct, counts)                                                                 \
  SPAWNSAN_EXPORT void *symbol(void *a, void *b, void *c, void *d, void *e, void *f) {                       \
    static constinit Scheduler scheduler{#symbol, construct, Counts::counts};                                \
    Entry *real = scheduler.enter(__builtin_return_address(0));                                              \
    [[clang::musttail]] return real(a, b, c, d, e, f);                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define TBB(symbol) INTERCEPT(symbol, kTbbConstruct, Always)
#define REGION(symbol) INTERCEPT(symbol, kOpenMpConstruct, Always)
#define WORKSHARING(symbol) INTERCEPT(symbol, kOpenMpConstruct, InParallelCode)

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the names are the libraries'
SPAWNSAN_TBB_ENTRIES(TBB)
REGION(__kmpc_fork_call)
REGION(__kmpc_fork_call_if)
REGION(__kmpc_fork_teams)
REGION(GOMP_parallel)
REGION(GOMP_parallel_start)
REGION(GOMP_parallel_reductions)
REGION(GOMP_parallel_sections)
REGION(GOMP_parallel_loop_static)
REGION(GOMP_parallel_loop_dynamic)
REGION(GOMP_parallel_loop_guided)
REGION(GOMP_parallel_loop_runtime)
REGION(GOMP_parallel_loop_nonmonotonic_dynamic)
REGION(GOMP_parallel_loop_nonmonotonic_guided)
REGION(GOMP_parallel_loop_nonmonotonic_runtime)
REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
REGION(GOMP_teams_reg)
WORKSHARING(__kmpc_for_static_fini)
WORKSHARING(__kmpc_dispatch_next_4)
WORKSHARING(__kmpc_dispatch_next_4u)
WORKSHARING(__kmpc_dispatch_next_8)
WORKSHARING(__kmpc_dispatch_next_8u)
WORKSHARING(__kmpc_omp_task_alloc)
WORKSHARING(__kmpc_barrier)
WORKSHARING(GOMP_barrier)
WORKSHARING(GOMP_loop_end_nowait)
WORKSHARING(GOMP_loop_end)
WORKSHARING(GOMP_task)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

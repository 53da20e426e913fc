// libgomp's entry points for tasks, for code that GCC built.
#include "runtime/abi/openmp.h"
#include "runtime/openmp/entry_points.h"
#include "runtime/openmp/prebuilt.h"
#include "runtime/openmp/running_tasks.h"

#include <cstring>

using namespace spawnsan::openmp;

namespace {

using Body = void (*)(void *data);
using Copier = void (*)(void *to, void *from);

// GCC's flags.
constexpr unsigned kFinal = 1 << 1;
constexpr unsigned kHasDependences = 1 << 3;
constexpr unsigned kAscends = 1 << 8;
constexpr unsigned kMayDefer = 1 << 10;
constexpr unsigned kHasNoGroup = 1 << 11;
constexpr unsigned kReduces = 1 << 12;
constexpr unsigned kDetaches = 1 << 13;

struct Descriptor : TaskDescriptor {
  Body body;
};

TaskBlock &makeTask(Body body, void *data, Copier copy, std::size_t size, std::size_t alignment,
                    unsigned flags) {
  if ((flags & (kReduces | kDetaches)) != 0)
    host::cannotRun("an OpenMP task with a reduction or a detach clause, in code that GCC built");
  TaskBlock &block = TaskBlock::make(kMayWaitFlag | ((flags & kFinal) != 0 ? TaskDescriptor::kFinal : 0),
                                     sizeof(Descriptor), size + alignment);
  auto &descriptor = *static_cast<Descriptor *>(block.descriptor());
  descriptor.body = body;
  descriptor.routine = [](ThreadId, TaskDescriptor *own) {
    static_cast<Descriptor *>(own)->body(own->shareds);
    return 0;
  };
  std::size_t room = size + alignment;
  std::align(alignment, size, descriptor.shareds, room);
  if (copy)
    copy(descriptor.shareds, data);
  else if (size != 0)
    std::memcpy(descriptor.shareds, data, size);
  return block;
}

/// The list is {count, outs, addresses...} or {0, count, outs, mutexes, ins, addresses..., depend
/// objects...}.
std::vector<Dependence> dependencesIn(const std::uintptr_t *list) {
  const bool isShort = list[0] != 0;
  const std::size_t count = isShort ? list[0] : list[1];
  const std::size_t outs = isShort ? list[1] : list[2];
  const std::size_t mutexes = isShort ? 0 : list[3];
  if (!isShort && outs + mutexes + list[4] != count)
    host::cannotRun("an OpenMP depend object, in code that GCC built");
  std::vector<Dependence> dependences;
  for (const std::uintptr_t address : std::span(list + (isShort ? 2 : 5), count)) {
    const std::size_t index = dependences.size();
    const Dependence::Kind kind = index < outs + mutexes ? Dependence::MutexInOutSet : Dependence::In;
    const Dependence::Kind outKind = address != 0 ? Dependence::InOut : Dependence::AllMemory;
    dependences.push_back({address, 1, index < outs ? outKind : kind});
  }
  return dependences;
}

/// Its iterations cannot be told apart, so one task has them all. Its data starts with its bounds.
template <class Index>
void runTaskloop(Body body, void *data, Copier copy, long size, long alignment, unsigned flags, Index start,
                 Index end) {
  if ((flags & kAscends) != 0 ? start >= end : start <= end) return;
  TaskBlock &block = makeTask(body, data, copy, size, alignment, flags);
  static_cast<Index *>(block.descriptor()->shareds)[0] = start;
  static_cast<Index *>(block.descriptor()->shareds)[1] = end;
  if ((flags & kHasNoGroup) == 0) __spawnsan_kmpc_taskgroup(nullptr, 0);
  run(block, {.mayDefer = (flags & kMayDefer) != 0});
  if ((flags & kHasNoGroup) == 0) __spawnsan_kmpc_end_taskgroup(nullptr, 0);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
SPAWNSAN_ENTRY void GOMP_task(Body body, void *data, Copier copy, long size, long alignment, bool mayDefer,
                              unsigned flags, const std::uintptr_t *list) noexcept {
  notePrebuilt(PrebuiltConstruct::Worksharing, __builtin_return_address(0));
  const auto dependences = (flags & kHasDependences) != 0 ? dependencesIn(list) : std::vector<Dependence>();
  run(makeTask(body, data, copy, size, alignment, flags), {.mayDefer = mayDefer, .dependences = dependences});
}

SPAWNSAN_ENTRY void GOMP_taskloop(Body body, void *data, Copier copy, long size, long alignment,
                                  unsigned flags, unsigned long /*tasks*/, int /*priority*/, long start,
                                  long end, long step) noexcept {
  notePrebuilt(PrebuiltConstruct::Worksharing, __builtin_return_address(0));
  runTaskloop(body, data, copy, size, alignment, step > 0 ? flags | kAscends : flags & ~kAscends, start, end);
}

SPAWNSAN_ENTRY void GOMP_taskloop_ull(Body body, void *data, Copier copy, long size, long alignment,
                                      unsigned flags, unsigned long /*tasks*/, int /*priority*/,
                                      std::uint64_t start, std::uint64_t end) noexcept {
  notePrebuilt(PrebuiltConstruct::Worksharing, __builtin_return_address(0));
  runTaskloop(body, data, copy, size, alignment, flags, start, end);
}

SPAWNSAN_ENTRY void GOMP_taskwait_depend(const std::uintptr_t *list) noexcept {
  const std::vector<Dependence> dependences = dependencesIn(list);
  __spawnsan_kmpc_omp_wait_deps(nullptr, 0, static_cast<int>(dependences.size()), dependences.data(), 0,
                                nullptr);
}

SPAWNSAN_ENTRY void GOMP_taskwait() noexcept { __spawnsan_kmpc_omp_taskwait(nullptr, 0); }
SPAWNSAN_ENTRY void GOMP_taskyield() noexcept { __spawnsan_kmpc_omp_taskyield(nullptr, 0, 0); }
SPAWNSAN_ENTRY void GOMP_taskgroup_start() noexcept { __spawnsan_kmpc_taskgroup(nullptr, 0); }
SPAWNSAN_ENTRY void GOMP_taskgroup_end() noexcept { __spawnsan_kmpc_end_taskgroup(nullptr, 0); }
// NOLINTEND(readability-identifier-naming)

// The entry points at which code that plain Clang built needs something else than checked code does.
#include "runtime/openmp/entry_points.h"
#include "runtime/openmp/prebuilt.h"
#include "runtime/openmp/team.h"

using namespace spawnsan::openmp;

namespace {

/// Such code never comes back for more: it steps through its chunks by the stride.
template <class Index, class Step>
void dealStatically(std::int32_t &isLast, Index &lower, Index &upper, Step &stride, std::uint64_t chunk) {
  const Member &member = currentMember();
  const unsigned members = member.team.size();
  if (members > 1) revealMember();
  const std::uint64_t count = upper < lower ? 0 : static_cast<std::uint64_t>(upper) - lower + 1;
  chunk = std::min(chunk, count);
  const Chunk first = LoopShare(count, chunk, members, member.number).take();
  const bool hasLast = chunk != 0 ? (count - 1) / chunk % members == member.number
                                  : first.count != 0 && first.first + first.count == count;
  isLast = hasLast ? 1 : 0;
  stride = static_cast<Step>(chunk != 0 ? std::min(chunk * members, count) : count);
  lower = first.count != 0 ? lower + first.first : upper + 1;
  if (first.count != 0) upper = lower + (chunk != 0 ? chunk : first.count) - 1;
}

/// Zero for one chunk for each member.
std::uint64_t chunkSize(std::int32_t code, std::int64_t given) {
  constexpr std::int32_t kScheduleBits = 0xFF;
  constexpr std::int32_t kStatic = 34;
  constexpr std::int32_t kDistribute = 92;
  code &= kScheduleBits;
  return code == kStatic || code == kDistribute ? 0 : std::max<std::int64_t>(given, 1);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier, readability-identifier-naming)
#define STATIC_LOOP(suffix, Index, Step)                                                                     \
  SPAWNSAN_ENTRY void __kmpc_for_static_init_##suffix(const Ident *, ThreadId, std::int32_t code,            \
                                                      std::int32_t *isLast, Index *lower, Index *upper,      \
                                                      Step *stride, Step, Step chunk) noexcept {             \
    notePrebuilt(PrebuiltConstruct::Worksharing, __builtin_return_address(0));                               \
    dealStatically(*isLast, *lower, *upper, *stride, chunkSize(code, chunk));                                \
  }

STATIC_LOOP(4, std::int32_t, std::int32_t)
STATIC_LOOP(4u, std::uint32_t, std::int32_t)
STATIC_LOOP(8, std::int64_t, std::int64_t)
STATIC_LOOP(8u, std::uint64_t, std::int64_t)

SPAWNSAN_ENTRY void __kmpc_for_static_fini(const Ident *, ThreadId) {}

/// The threads of a BLAS routine spin on each other where nothing lets them take turns.
SPAWNSAN_ENTRY int omp_get_max_threads() noexcept {
  return isInModelledCall() ? 1 : __spawnsan_omp_get_max_threads();
}

// Fortran's names for the routines that its libraries use most.
SPAWNSAN_ENTRY int omp_get_thread_num_() noexcept { return __spawnsan_omp_get_thread_num(); }
SPAWNSAN_ENTRY int omp_get_num_threads_() noexcept { return __spawnsan_omp_get_num_threads(); }
SPAWNSAN_ENTRY int omp_get_max_threads_() noexcept { return omp_get_max_threads(); }
SPAWNSAN_ENTRY int omp_in_parallel_() noexcept { return __spawnsan_omp_in_parallel(); }
SPAWNSAN_ENTRY void omp_set_num_threads_(const int *threads) noexcept {
  __spawnsan_omp_set_num_threads(*threads);
}
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier, readability-identifier-naming)

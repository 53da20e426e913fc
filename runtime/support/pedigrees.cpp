// Pedigrees, and the random numbers that depend on nothing else (Leiserson, Schardl and Sukha, PPoPP 2012).
#include "runtime/abi/pedigrees.h"
#include "runtime/include/cilk/cilk_api.h"

#include <atomic>
#include <cstddef>
#include <cstdio>

using spawnsan::Pedigree;

static_assert(offsetof(Pedigree, rank) == offsetof(__cilkrts_pedigree, rank) &&
              offsetof(Pedigree, parent) == offsetof(__cilkrts_pedigree, parent));

namespace {

constinit thread_local Pedigree current{};
constinit std::atomic<std::uint64_t> seed = 0;

/// SplitMix64's step.
std::uint64_t mix(std::uint64_t hash, std::uint64_t number) {
  hash += (number + 1) * 0x9E3779B97F4A7C15;
  hash = (hash ^ (hash >> 30)) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ (hash >> 27)) * 0x94D049BB133111EB;
  return hash ^ (hash >> 31);
}

void warnOfSpawnsWithoutPedigrees() {
  static constinit std::atomic<bool> hasWarned = false;
  if (!__spawnsan_without_pedigrees || hasWarned || hasWarned.exchange(true)) return;
  std::fprintf(
      stderr,
      "spawnsan: warning: the spawns of %s keep no pedigrees; if their children draw random numbers, "
      "compile every file with -D__cilk_pedigrees__\n",
      __spawnsan_without_pedigrees);
}

} // namespace

void __spawnsan_pedigree_save(Pedigree *saved) noexcept { *saved = current; }

void __spawnsan_pedigree_restore(const Pedigree *saved) noexcept { current = *saved; }

void __spawnsan_pedigree_resume(const Pedigree *saved) noexcept {
  current = *saved;
  ++current.rank;
}

void __spawnsan_pedigree_enter(Pedigree *node, std::uint64_t rank, const Pedigree *parent,
                               std::uint64_t ancestry) noexcept {
  *node = {rank, parent, ancestry};
  current = {0, node, mix(ancestry, rank)};
}

void __spawnsan_pedigree_iterate(Pedigree *node, std::uint64_t index) noexcept {
  __spawnsan_pedigree_enter(node, index, current.parent, current.ancestry);
}

__cilkrts_pedigree __cilkrts_get_pedigree() {
  warnOfSpawnsWithoutPedigrees();
  return {current.rank, reinterpret_cast<__cilkrts_pedigree *>(const_cast<Pedigree *>(current.parent))};
}

void __cilkrts_bump_worker_rank() { ++current.rank; }

void __cilkrts_dprand_set_seed(std::uint64_t value) { seed = value; }
void __cilkrts_init_dprng() {}

std::uint64_t __cilkrts_get_dprand() {
  warnOfSpawnsWithoutPedigrees();
  return mix(mix(current.ancestry, current.rank++), seed);
}

// The calls with which compiled code keeps the running strand's pedigree, in every mode.
#pragma once

#include <cstdint>

namespace spawnsan {

/// Starts like the program's `__cilkrts_pedigree`.
struct Pedigree {
  std::uint64_t rank;
  const Pedigree *parent;
  std::uint64_t ancestry; ///< A hash of the ranks above this one.
};

} // namespace spawnsan

#pragma GCC visibility push(default)
extern "C" {

/// Before a spawn, a parallel loop or a sync.
void __spawnsan_pedigree_save(spawnsan::Pedigree *saved) noexcept;
/// After it, perhaps on another worker.
void __spawnsan_pedigree_resume(const spawnsan::Pedigree *saved) noexcept;
/// The same, without going on to the next rank.
void __spawnsan_pedigree_restore(const spawnsan::Pedigree *saved) noexcept;
/// Begins a child of the pedigree that the other arguments spell out. `node` lasts as long as the child.
void __spawnsan_pedigree_enter(spawnsan::Pedigree *node, std::uint64_t rank, const spawnsan::Pedigree *parent,
                               std::uint64_t ancestry) noexcept;
/// Goes one level further down, for an iteration.
void __spawnsan_pedigree_iterate(spawnsan::Pedigree *node, std::uint64_t index) noexcept;

/// The name of a source file whose spawns keep no pedigrees, if the program has one.
[[gnu::weak]] extern const char __spawnsan_without_pedigrees[]; // NOLINT(*-avoid-c-arrays): of any length
}
#pragma GCC visibility pop

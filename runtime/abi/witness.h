// The calls that witness mode adds to checked code. They do nothing unless the process follows a plan.
#pragma once

#include "runtime/abi/sites.h"
#include "runtime/abi/step_kind.h"
#include "runtime/abi/sync_region.h"

#include <cstddef>

namespace spawnsan::witness {

/// The detector and the scheduler each keep their own state of a region.
struct RegionPair {
  SyncRegion checked;
  SyncRegion scheduled;
};

enum class ValueType : std::uint32_t { Other, Integer, Floating };

} // namespace spawnsan::witness

#pragma GCC visibility push(default)
extern "C" {

/// Precedes an access, a free, or a call that may leave instrumented code. The size of a heap block may be
/// given as zero. `sharesInstruction` says that the step happens only together with the next one.
void __spawnsan_witness_step(const spawnsan::Location *location, spawnsan::witness::StepKind kind,
                             void *address, std::size_t size, spawnsan::witness::ValueType type,
                             int sharesInstruction) noexcept;
void __spawnsan_witness_birth(void *address, std::size_t size) noexcept;

// These keep track of the user's line that library code is working for.
const spawnsan::Location *__spawnsan_witness_enter(const spawnsan::Location *function) noexcept;
void __spawnsan_witness_call(const spawnsan::Location *call) noexcept;
void __spawnsan_witness_leave(const spawnsan::Location *entered) noexcept;

// A child begins after the push of its continuation, and ends before the pop.
void __spawnsan_witness_child_begin(const spawnsan::witness::RegionPair *region) noexcept;
void __spawnsan_witness_child_end() noexcept;
void __spawnsan_witness_before_sync() noexcept;
void __spawnsan_witness_after_sync(spawnsan::witness::RegionPair *region) noexcept;

/// Precedes an attempt to take a lock. If that fails, an unlock follows.
void __spawnsan_witness_lock(const void *lock, int isShared, int waits) noexcept;
void __spawnsan_witness_unlock(const void *lock, int applies) noexcept;
/// Precedes the use of a thread-local variable, or of the worker's number.
void __spawnsan_witness_use_thread() noexcept;

/// Not called by compiled code: a place for a breakpoint, just before an access overtakes the held one.
void __spawnsan_witness_overtake() noexcept;
}
#pragma GCC visibility pop

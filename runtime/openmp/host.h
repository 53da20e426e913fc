// What the OpenMP runtime needs from the mode that it is linked into.
#pragma once

#include "runtime/abi/events.h"

#include <string_view>

namespace spawnsan::openmp::host {

/// Null on a thread that the mode does not follow.
TaskEvents *events();

/// Around each passing of control between the threads of a team. `handOver` is on the one that stops.
void handOver();
void takeOver();
/// Around a team that no other encloses.
void enterParallelCode();
void passOutermostBarrier();
void leaveParallelCode();
/// The addresses that this thread's stack can have.
std::span<const char> machineStack();

/// A new object starts in the runtime's own memory, or one that a task could reach ends there.
void beginObject(std::span<const char> bytes);
void endObject(std::span<const char> bytes);
/// Memory as from the program's own allocator.
void *allocate(std::size_t size, std::size_t alignment);
void deallocate(void *block);

/// A lock is known by the address of an object that has begun.
void acquire(const void *lock);
void release(const void *lock);

// The reader is told `what`, with the place of the call that the program is making.
void note(const char *what);
void noteNumberRead();
/// Races may go unseen.
void cannotCheck(const char *what);
/// It orders strands that seem parallel, so nothing more is checked until the outermost team's next barrier.
void cannotModel(const char *what);
/// It may do so. Until that barrier a conflict proves nothing, but a run without one is still clean.
void doubtOrder(const char *what);
/// The program cannot go on.
[[noreturn]] void stop(const char *what);

} // namespace spawnsan::openmp::host

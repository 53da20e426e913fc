// What the scheduler and its front ends need from the mode that they are linked into.
#pragma once

#include "runtime/abi/events.h"

#include <span>
#include <string>
#include <utility>

namespace spawnsan::strands {

enum class LockKind : std::uint8_t {
  Exclusive,
  Shared,
  Named, ///< The source says which lock it is, so no worker can have one of its own.
  Rule,  ///< It stands for a rule of the language, and hands nothing over.
};

namespace host {

/// Null on a thread that the mode does not follow. Spawns that took a fast path are strands by now.
Events *events();
bool isFollowed();
/// Whether anything is parallel to the running strand.
bool isInParallelCode();

/// Around each change of the thread pointer, to carry the mode's thread-local variables along.
void leaveWorker();
void enterWorker();

/// Whether a new thread that will run this function is to be a strand. Otherwise it is a real one.
bool followsThread(const void *routine);

/// From now on that worker helps the running one.
void borrowed(unsigned worker);

/// Before a front end forks. `frame` lies in the caller's frame.
void prepareToFork(const void *frame);

/// Tells the places apart from which the program calls. Small differences are in the low bits.
std::uintptr_t site();
/// The call that the program is making, as "file:line".
std::string place();

/// A new object starts in the runtime's own memory, or one that a task could reach ends there.
void beginObject(std::span<const char> bytes);
void endObject(std::span<const char> bytes);

/// Memory as from the program's own allocator.
void *allocate(std::size_t size, std::size_t alignment);
void deallocate(void *block);

/// A lock is known by the address of an object that has begun.
void locked(const volatile void *lock, LockKind kind);
/// `isTiedToThread` says that the thread that took it must be the one to release it.
void unlocked(const volatile void *lock, LockKind kind, bool isTiedToThread);

/// A hand-over through something other than a lock or an atomic, such as a semaphore.
void released(const volatile void *object);
void acquired(const volatile void *object);
void fenced();

/// Whether the running fiber, which has polled for long, is sure to do nothing else.
bool spinsForGood();

// The reader is told `what`, with the place of the call that the program is making.
void note(const char *what);
/// Races may go unseen.
void cannotCheck(const char *what);
/// The program cannot go on.
[[noreturn]] void cannotRun(const char *what);

[[noreturn]] void stop(const std::string &reason);

} // namespace host
} // namespace spawnsan::strands

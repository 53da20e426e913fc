// Switches one kernel thread between stacks, and between the thread-local storage of several threads.
#pragma once

#include <span>

namespace spawnsan::platform {

/// A stack that is not running. Its registers are on it.
using Context = void *;

/// When first switched to, it calls `start`, which must not return.
Context makeContext(std::span<char> stack, void (*start)());

/// Returns when something switches to what this leaves in `from`.
void switchContext(Context &from, Context to);

/// Where the running thread's variables are.
void *threadPointer();
/// No caller may keep the address of a thread-local variable across this.
void setThreadPointer(void *pointer);

/// A system call that leaves errno alone, and that a confined process may make. Returns -errno on failure.
long directCall(long number, long first = 0, long second = 0, long third = 0, long fourth = 0,
                long fifth = 0);

/// What directCall() passes as its sixth argument. It is also a valid offset for an anonymous mmap.
inline constexpr unsigned kDirectCallMark = 0x5A4D1000;

} // namespace spawnsan::platform

// All that the scheduler and its compiler pass know about x86-64 and its System V calling convention.
#pragma once

#include <cstdint>

namespace spawnsan::scheduler {

/// What LLVM's prologue leaves around the frame pointer of a function that keeps one and calls
/// __builtin_unwind_init(). It is all that the caller needs in order to go on as if the call had returned.
struct SavedRegisters {
  std::uintptr_t rbx, r12, r13, r14, r15, rbp, returnAddress;
};

/// A place where a function can be resumed.
struct Context {
  SavedRegisters registers;
  std::uintptr_t stackPointer;
};

/// The caller of the function whose frame address this is.
inline Context callerOf(const void *frameAddress) {
  const auto *words = static_cast<const std::uintptr_t *>(frameAddress);
  return {{words[-5], words[-4], words[-3], words[-2], words[-1], words[0], words[1]},
          reinterpret_cast<std::uintptr_t>(words + 2)};
}

/// Leaves this stack for good. `first(argument)` runs as if the context had called it.
[[noreturn, gnu::naked]] inline void jumpTo(const Context & /*context*/, void (* /*first*/)(void *),
                                            void * /*argument*/) {
  asm("mov 0(%rdi), %rbx\n"
      "mov 8(%rdi), %r12\n"
      "mov 16(%rdi), %r13\n"
      "mov 24(%rdi), %r14\n"
      "mov 32(%rdi), %r15\n"
      "mov 40(%rdi), %rbp\n"
      "mov 48(%rdi), %rax\n"
      "mov 56(%rdi), %rsp\n"
      "push %rax\n"
      "mov %rdx, %rdi\n"
      "jmp *%rsi");
}

inline void relaxProcessor() { __builtin_ia32_pause(); }

/// Loads __spawnsan_deque. The compiler's own code would keep the thread's address across a change of thread.
inline constexpr const char *kLoadDequeAssembly = "movq __spawnsan_deque@gottpoff(%rip), $0\n"
                                                  "movq %fs:($0), $0";

} // namespace spawnsan::scheduler

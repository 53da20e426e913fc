#include "runtime/platform/context.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <cstdint>
#include <new>
#include <sys/auxv.h>
#include <sys/syscall.h>

namespace spawnsan::platform {
namespace {

/// As switchContext() leaves it.
struct Saved {
  std::uint32_t vectorControl;
  std::uint32_t floatControl;
  std::uintptr_t r15, r14, r13, r12;
  void (*rbx)();
  std::uintptr_t rbp;
  void (*returnAddress)();
};

/// The outermost frame, at which an unwinder stops.
[[gnu::naked]] void enterContext() {
  asm(".cfi_undefined rip\n"
      "call *%rbx\n"
      "ud2");
}

} // namespace

Context makeContext(std::span<char> stack, void (*start)()) {
  constexpr std::uintptr_t kAlignment = 16;
  auto *end =
      reinterpret_cast<Saved *>(reinterpret_cast<std::uintptr_t>(stack.data() + stack.size()) & -kAlignment);
  auto *saved = new (end - 1) Saved{__builtin_ia32_stmxcsr(), 0, 0, 0, 0, 0, start, 0, enterContext};
  // As a new thread does, it starts with its creator's rounding mode.
  asm("fnstcw %0" : "+m"(saved->floatControl));
  return saved;
}

[[gnu::naked]] void switchContext(Context & /*from*/, Context /*to*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
      "sub $8, %rsp; stmxcsr (%rsp); fnstcw 4(%rsp)\n"
      "mov %rsp, (%rdi); mov %rsi, %rsp\n"
      "ldmxcsr (%rsp); fldcw 4(%rsp); add $8, %rsp\n"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
      "ret");
}

void *threadPointer() {
  void *pointer = nullptr;
  asm volatile("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

void setThreadPointer(void *pointer) {
  static const bool kHasInstruction = (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) != 0;
  if (kHasInstruction)
    asm volatile("wrfsbase %0" : : "r"(pointer) : "memory");
  else
    directCall(SYS_arch_prctl, ARCH_SET_FS, reinterpret_cast<long>(pointer));
}

[[gnu::naked]] long directCall(long /*number*/, long /*first*/, long /*second*/, long /*third*/,
                               long /*fourth*/, long /*fifth*/) {
  asm("mov %%rdi, %%rax; mov %%rsi, %%rdi; mov %%rdx, %%rsi; mov %%rcx, %%rdx; mov %%r8, %%r10\n"
      "mov %%r9, %%r8; mov %0, %%r9d\n"
      "syscall\n"
      // The mark must not be left for the program's next system call.
      "xor %%r9d, %%r9d\n"
      "ret"
      :
      : "i"(kDirectCallMark));
}

} // namespace spawnsan::platform

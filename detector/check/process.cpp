#include "detector/check/process.h"

#include "detector/check/checker.h"
#include "detector/check/intercept/signals.h"
#include "detector/check/intercept/unknown_calls.h"
#include "detector/report/exit_status.h"
#include "runtime/platform/processor.h"

#include <csignal>
#include <cstdio>
#include <exception>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace spawnsan {
namespace {

/// The child of a vfork shares this memory, and must leave the report alone.
constinit std::atomic<pid_t> reportingProcess = 0;
/// Freed when memory runs out, so that the report can still be made.
constinit void *lastResort = nullptr;
/// A forked process leaves it to its parent to run what is parallel to these.
constinit std::ptrdiff_t inheritedChildren = 0;

std::ptrdiff_t runningChildren() {
  if (!activeChecker) return 0;
  return std::ranges::count_if(activeChecker->detector.bags().levels(),
                               [](const SpBags::Level &level) { return level.childRecord != 0; });
}

[[noreturn]] void exitNow(int status) {
  syscall(SYS_exit_group, status);
  __builtin_unreachable();
}

/// Returns whether the process must exit with kExitRace.
bool finishReport() {
  Checker *checker = startedChecker();
  pid_t self = getpid();
  if (!checker || !reportingProcess.compare_exchange_strong(self, 0)) return false;
  if (runningChildren() > inheritedChildren)
    checker->reporter->cannotVouch(
        "the program exited inside a spawn or a parallel loop, so the code parallel to it never ran");
  if (isInSignalHandler())
    checker->reporter->cannotVouch(
        "a signal handler did not return, and nothing after the signal was checked");
  for (const std::string &line : describeUnknownCalls()) checker->reporter->note(line);
  checker->log->summarise();
  checker->reporter->finish();
  return checker->reporter->mustFail();
}

/// Every instrumented file depends on this library, so its destructor runs after theirs.
[[gnu::destructor]] void finishAtExit() {
  if (const Checker *checker = startedChecker(); checker && checker->reporter->mustFail())
    std::fflush(nullptr);
  if (finishReport()) exitNow(kExitRace);
}

std::string describeFailure() {
  try {
    throw;
  } catch (const std::bad_alloc &) {
    return "it ran out of memory or address space; raise 'ulimit -v', or use a smaller input";
  } catch (const std::exception &failure) {
    return failure.what();
  }
}

/// Only this library's own exceptions come here, since it has its own copy of the C++ runtime.
[[noreturn]] void stopAtLimit() {
  __libc_free(std::exchange(lastResort, nullptr));
  activeChecker = nullptr;
  stopProcess(describeFailure());
}

void startAfreshInChild() {
  reportingProcess = getpid();
  inheritedChildren = runningChildren();
  if (Checker *checker = startedChecker()) {
    checker->reporter = std::make_unique<Reporter>();
    checker->log.emplace(*checker);
  }
}

/// Checked frames are larger, and none is saved by a tail call. Linux leaves at least 128 MB free below the
/// stack.
void enlargeStack() {
  constexpr rlim_t kWanted = rlim_t{120} << 20;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(kWanted, limit.rlim_max));
  setrlimit(RLIMIT_STACK, &limit);
}

bool isStackOverflow(const siginfo_t &details, const ucontext_t &context) {
  constexpr std::uintptr_t kReach = std::uintptr_t{1} << 16;
  return details.si_signo == SIGSEGV && details.si_code > 0 &&
         addressOf(details.si_addr) - platform::stackPointerOf(context) + kReach < 2 * kReach;
}

void onFatalSignal(int number, siginfo_t *details, void *context) {
  if (const Checker *checker = startedChecker()) {
    if (isStackOverflow(*details, *static_cast<ucontext_t *>(context))) {
      constexpr std::string_view kMessage =
          "the stack overflowed; checked frames are larger than plain ones, so raise 'ulimit -s'";
      printError("SpawnSan: " + std::string(kMessage) + '\n');
      checker->reporter->cannotVouch(kMessage);
    }
    if (checker->reporter->mustFail()) {
      printError(std::string("SpawnSan: the program was ended by SIG") + sigabbrev_np(number) + '\n');
      if (finishReport()) exitNow(kExitRace);
    }
  }
  raise(number);
}

void catchIfFatal(int number) {
  struct sigaction action{};
  if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND | SA_SIGINFO;
  action.sa_sigaction = onFatalSignal;
  SPAWNSAN_REAL(sigaction)(number, &action, nullptr);
}

void catchStackOverflow() {
  static std::array<char, std::size_t{1} << 17> spareStack;
  if (stack_t current{}; sigaltstack(nullptr, &current) == 0 && (current.ss_flags & SS_DISABLE) != 0) {
    const stack_t spare{spareStack.data(), 0, spareStack.size()};
    sigaltstack(&spare, nullptr);
  }
  catchIfFatal(SIGSEGV);
}

} // namespace

void stopProcess(const std::string &reason) {
  activeChecker = nullptr;
  std::fflush(nullptr);
  const std::string message = "SpawnSan had to stop: " + reason;
  printError(message + '\n');
  if (Checker *checker = startedChecker()) checker->reporter->cannotVouch(message);
  exitNow(finishReport() ? kExitRace : kExitIncomplete);
}

void prepareProcess() {
  reportingProcess = getpid();
  lastResort = __libc_malloc(std::size_t{1} << 20);
  std::set_terminate(stopAtLimit);
  pthread_atfork(nullptr, nullptr, startAfreshInChild);
  enlargeStack();
  catchStackOverflow();
}

void haltAtRace() {
  activeChecker = nullptr;
  startedChecker()->reporter->cannotVouch("the program was halted at its first race");
  std::fflush(nullptr);
  finishReport();
  exitNow(kExitRace);
}

void failOnFatalSignals() {
  for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP}) catchIfFatal(number);
}

} // namespace spawnsan

SPAWNSAN_EXPORT void _exit(int status) {
  spawnsan::exitNow(spawnsan::finishReport() ? spawnsan::kExitRace : status);
}

SPAWNSAN_EXPORT void _Exit(int status) noexcept { _exit(status); }

SPAWNSAN_EXPORT void quick_exit(int status) noexcept {
  SPAWNSAN_REAL(quick_exit)(spawnsan::finishReport() ? spawnsan::kExitRace : status);
  __builtin_unreachable();
}

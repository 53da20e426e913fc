#include "detector/check/process.h"

#include "detector/check/checker.h"
#include "detector/check/intercept/signals.h"
#include "detector/report/exit_status.h"
#include "runtime/platform/processor.h"
#include "runtime/strands/strands.h"
#include "runtime/threads/thread.h"

#include <cerrno>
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
constinit bool isForked = false;
/// Made before a fork, so that the command knows of a child that is killed at once.
[[gnu::tls_model("initial-exec")]] constinit thread_local Reporter *childsReporter = nullptr;
[[gnu::tls_model("initial-exec")]] constinit thread_local int errnoBeforeFork = 0;

std::ptrdiff_t runningChildren() {
  if (!activeChecker) return 0;
  std::ptrdiff_t count =
      std::ranges::count_if(activeChecker->detector.bags().levels(), [](const SpBags::Level &level) {
        return level.childRecord != 0 && !level.promoted;
      });
  for (const Strand *at = strands::runningStrand; at && at != &strands::rootStrand(); at = at->parent)
    if (at != &threads::firstThreadsStrand()) ++count;
  return count;
}

[[noreturn]] void exitNow(int status) {
  syscall(SYS_exit_group, status);
  __builtin_unreachable();
}

/// Every ending comes through here. Returns what the process must exit with, in place of its own status.
std::optional<int> finishReport() {
  Checker *checker = startedChecker();
  if (checker && checker->trials.replay()) checker->trials.finish();
  pid_t self = getpid();
  if (!checker || !reportingProcess.compare_exchange_strong(self, 0)) return std::nullopt;
  if (runningChildren() > inheritedChildren)
    checker->reporter->cannotVouch(
        "the program exited inside a spawn or a parallel loop, so the code parallel to it never ran");
  if (activeChecker && threads::canAThreadGoOn())
    checker->reporter->cannotVouch(
        "the program exited while a thread was still at work or asleep, so the rest "
        "of that thread never ran; join it first");
  if (isInSignalHandler())
    checker->reporter->cannotVouch(
        "a signal handler did not return, and nothing after the signal was checked");
  checker->trials.finish();
  checker->unchecked.finish();
  checker->log->summarise();
  checker->reporter->finish();
  return checker->reporter->failure();
}

/// Every instrumented file depends on this library, so its destructor runs after theirs.
[[gnu::destructor]] void finishAtExit() {
  threads::finishThreads();
  if (const Checker *checker = startedChecker(); checker && checker->reporter->mustFail())
    std::fflush(nullptr);
  if (const std::optional<int> failure = finishReport()) {
    std::fflush(nullptr);
    exitNow(*failure);
  }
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

[[noreturn]] void failToStart(const std::string &reason, int status) {
  Reporter reporter;
  reporter.cannotGoOn(reason);
  reporter.finish();
  exitNow(status);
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
  if (Checker *checker = startedChecker(); checker && !strands::detour.isCopy) {
    // An assertion may have failed for the very race that a trial is about to find.
    if (activeChecker && reportingProcess == getpid()) checker->trials.awaitJudges();
    if (isStackOverflow(*details, *static_cast<ucontext_t *>(context))) {
      checker->reporter->cannotGoOn(
          "the stack overflowed; checked frames are larger than plain ones, so raise 'ulimit -s'");
    }
    // As in a death test: the child chose to end, and had no parallel code to check.
    if (isForked && number == SIGABRT && details->si_pid == getpid() && !checker->reporter->hasSpawned())
      finishReport();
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

void prepareFork() {
  if (startedChecker()) childsReporter = new Reporter;
  errnoBeforeFork = std::exchange(errno, 0);
}

/// The C library calls this whether or not the fork worked, and only errno tells which.
void endForkInParent() {
  const std::unique_ptr<Reporter> reporter(std::exchange(childsReporter, nullptr));
  if (errno != EAGAIN && errno != ENOMEM)
    errno = errnoBeforeFork;
  else if (reporter)
    reporter->finish();
}

void startAfreshInChild() {
  reportingProcess = getpid();
  inheritedChildren = runningChildren();
  isForked = true;
  if (childsReporter) {
    Checker &checker = *startedChecker();
    checker.reporter.reset(std::exchange(childsReporter, nullptr));
    checker.log.emplace(checker);
    checker.trials.startAfresh();
    catchIfFatal(SIGABRT);
  }
  errno = errnoBeforeFork;
}

} // namespace

void stopProcess(const std::string &reason) {
  if (Checker *checker = startedChecker(); checker && checker->trials.replay())
    Mailbox::leave(Outcome::Stopped);
  activeChecker = nullptr;
  std::fflush(nullptr);
  const std::string message = "SpawnSan had to stop: " + reason;
  Checker *checker = startedChecker();
  if (!checker) failToStart(message, kExitIncomplete);
  checker->reporter->cannotGoOn(message);
  exitNow(finishReport().value_or(kExitIncomplete));
}

Options prepareProcess() {
  reportingProcess = getpid();
  lastResort = __libc_malloc(std::size_t{1} << 20);
  std::set_terminate(stopAtLimit);
  pthread_atfork(prepareFork, endForkInParent, startAfreshInChild);
  enlargeStack();
  catchStackOverflow();
  try {
    return chooseOptions(Reporter::settings());
  } catch (const std::runtime_error &error) {
    failToStart(error.what(), kExitBadUsage);
  }
}

int mayEndProgram(const std::function<int()> &call) {
  const pid_t self = getpid();
  if (!startedChecker() || reportingProcess != self) return call();
  finishReport();
  const int result = call();
  if (getpid() == self) {
    startedChecker()->reporter->resume();
    reportingProcess = self;
  }
  return result;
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

SPAWNSAN_EXPORT void _exit(int status) { spawnsan::exitNow(spawnsan::finishReport().value_or(status)); }

SPAWNSAN_EXPORT void _Exit(int status) noexcept { _exit(status); }

SPAWNSAN_EXPORT void quick_exit(int status) noexcept {
  SPAWNSAN_REAL(quick_exit)(spawnsan::finishReport().value_or(status));
  __builtin_unreachable();
}

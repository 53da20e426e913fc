#include "detector/cli/running/process.h"

#include "detector/cli/running/descendants.h"

#include <csignal>
#include <cstring>
#include <spawn.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace spawnsan::cli {
namespace {

/// How long processes are given to end by themselves.
constexpr Seconds kGrace{2};

/// Blocks the signals that matter while a child runs, so that they can be taken one at a time.
class HeldSignals {
public:
  HeldSignals() {
    std::signal(SIGCHLD, SIG_DFL); // If our parent ignored it, the child's status would be thrown away.
    sigemptyset(&held_);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal); // As under nohup.
    }
    sigprocmask(SIG_BLOCK, &held_, &previous_);
  }
  HeldSignals(const HeldSignals &) = delete;
  HeldSignals &operator=(const HeldSignals &) = delete;
  ~HeldSignals() {
    // A signal sent to the whole process group may be pending still, though it has already ended the child.
    const timespec noWait{};
    while (sigtimedwait(&held_, nullptr, &noWait) > 0) continue;
    sigprocmask(SIG_SETMASK, &previous_, nullptr);
  }

  [[nodiscard]] const sigset_t &previousMask() const { return previous_; }

  struct StopRequest {
    int signal;
    bool cameFromTerminal; ///< Then the child has it too.
  };

  /// Also returns when a child ends, and after a tenth of a second.
  [[nodiscard]] std::optional<StopRequest> waitForStopRequest() const {
    const timespec tick{.tv_sec = 0, .tv_nsec = 100'000'000};
    siginfo_t signal{};
    if (sigtimedwait(&held_, &signal, &tick) < 0 || signal.si_signo == SIGCHLD) return std::nullopt;
    return StopRequest{signal.si_signo, signal.si_code == SI_KERNEL};
  }

private:
  sigset_t held_{};
  sigset_t previous_{};
};

pid_t start(Arguments &command, const sigset_t &mask) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  std::vector<char *> argv;
  for (std::string &word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.front().c_str(), nullptr, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run '" + command.front() + '\'');
  return child;
}

Ending endingOf(int status) {
  if (WIFSIGNALED(status)) return {.status = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
  return {.status = WEXITSTATUS(status), .signal = 0};
}

} // namespace

Ending runProcess(Arguments command) {
  const HeldSignals signals;
  const pid_t child = start(command, signals.previousMask());
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0)
    if (const auto request = signals.waitForStopRequest(); request && !request->cameFromTerminal)
      kill(child, request->signal);
  return endingOf(status);
}

Ending superviseProcess(Arguments command, std::optional<Seconds> timeout,
                        const std::function<void(Seconds)> &onTick) {
  const HeldSignals signals;
  const Descendants descendants;
  const pid_t child = start(command, signals.previousMask());
  const auto begun = std::chrono::steady_clock::now();
  Ending ending{};
  std::optional<Seconds> endedAt;
  std::optional<Seconds> stoppedAt;
  for (;;) {
    const auto request = signals.waitForStopRequest();
    const Seconds now = std::chrono::steady_clock::now() - begun;
    if (request) {
      ending.wasInterrupted = true;
      stoppedAt = stoppedAt.value_or(now);
      if (!request->cameFromTerminal) descendants.signal(request->signal);
    }

    int status = 0;
    while (const pid_t ended = std::max(waitpid(-1, &status, WNOHANG), 0)) {
      if (ended != child) continue;
      ending.status = endingOf(status).status;
      ending.signal = endingOf(status).signal;
      endedAt = now;
    }
    if (endedAt && descendants.running().empty()) return ending;

    if (!stoppedAt && timeout && now >= *timeout) {
      ending.timedOut = true;
      stoppedAt = now;
      descendants.signal(SIGTERM);
    }
    if (stoppedAt && now >= *stoppedAt + kGrace) descendants.signal(SIGKILL);
    if (endedAt && now >= (stoppedAt ? *stoppedAt + 2 * kGrace : *endedAt + kGrace)) {
      ending.leftProcessesRunning = true;
      ending.launcherLeftRunning = descendants.nameOfAParent();
      return ending;
    }
    onTick(now);
  }
}

std::string describeFailure(const Ending &ending) {
  if (ending.timedOut) return "the run was stopped at its timeout";
  if (ending.signal != 0)
    return "the program was ended by signal " + std::to_string(ending.signal) + " (" +
           strsignal(ending.signal) + ')';
  if (ending.wasInterrupted) return "the run was interrupted";
  return ending.status == 0 ? "" : "the program exited with status " + std::to_string(ending.status);
}

std::string describeLauncher(const Ending &ending) {
  if (ending.launcherLeftRunning.empty()) return "";
  return "the command left '" + ending.launcherLeftRunning +
         "' running, which may start more programs; make the command wait for it or stop it";
}

} // namespace spawnsan::cli

#include "detector/check/trials/snapshot.h"

#include "runtime/platform/confinement.h"
#include "runtime/platform/context.h"
#include "runtime/platform/process_facts.h"
#include "runtime/threads/clock_log.h"

#include <array>
#include <cassert>
#include <csignal>
#include <cstring>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <utility>

namespace spawnsan {

using platform::directCall;
using namespace std::chrono_literals;

struct Snapshot::Mailbox {
  enum Turn : int { Original, Copy };

  std::atomic<int> turn;
  Outcome outcome;
  long call;
  rlim_t seconds;
  rlim_t addressSpace;
  threads::ClockLog clocks;
  std::size_t used;
  /// The order, and then in its place the messages, each after its size.
  std::array<char, std::size_t{128} << 20> bytes;

  void giveTurnTo(Turn next) {
    turn = next;
    directCall(SYS_futex, reinterpret_cast<long>(&turn), FUTEX_WAKE, 1);
  }
  void waitWhile(Turn current, const timespec *patience) {
    directCall(SYS_futex, reinterpret_cast<long>(&turn), FUTEX_WAIT, current,
               reinterpret_cast<long>(patience));
  }
};

namespace {

constinit Snapshot *trialsOwn = nullptr;

std::chrono::nanoseconds timeUsed() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void advise(const std::vector<std::span<char>> &ranges, int advice) {
  for (const std::span<char> range : ranges)
    directCall(SYS_madvise, reinterpret_cast<long>(range.data()), range.size(), advice);
}

/// Returns how it ended, or nothing if it has not.
std::optional<int> reap(long process, int flags) {
  int status = 0;
  long result = -EINTR;
  while (result == -EINTR)
    result = directCall(SYS_wait4, process, reinterpret_cast<long>(&status), __WALL | flags);
  return result != 0 ? std::optional(status) : std::nullopt;
}

void lowerLimit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

} // namespace

std::optional<std::string> Snapshot::take(const std::vector<std::span<char>> &disposable) {
  drop();
  if (!mailbox_) {
    const long shared = directCall(SYS_mmap, 0, sizeof(Mailbox), PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (shared < 0) return std::nullopt;
    mailbox_ = reinterpret_cast<Mailbox *>(shared);
  }
  mailbox_->turn = Mailbox::Copy;
  mailbox_->clocks.count = 0;
  threads::clockLog = &mailbox_->clocks;
  timeUsedBefore_ = timeUsed();
  sigset_t all;
  sigset_t programs;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &programs);
  advise(disposable, MADV_WIPEONFORK);
  process_ = std::max(platform::forkUnseen(), -1L);
  advise(disposable, MADV_KEEPONFORK);
  std::optional<std::string> order;
  if (process_ == 0) order = serve();
  sigprocmask(SIG_SETMASK, &programs, nullptr);
  if (!order && (process_ < 0 || !awaitAnswer())) process_ = 0;
  if (order && !platform::confine([](long call, bool isInput) {
        trialsOwn->leave(isInput ? Outcome::NeededInput : Outcome::NeededCall, call);
      }))
    leave(Outcome::NotConfined);
  return order;
}

/// Returns only in a trial.
std::string Snapshot::serve() {
  trialsOwn = this;
  if (!platform::stopSharing({reinterpret_cast<char *>(mailbox_), sizeof(Mailbox)}))
    directCall(SYS_exit_group, 0);
  for (;;) {
    mailbox_->giveTurnTo(Mailbox::Original);
    while (mailbox_->turn == Mailbox::Original) mailbox_->waitWhile(Mailbox::Original, nullptr);
    const long trial = platform::forkUnseen();
    if (trial == 0) break;
    if (trial < 0)
      mailbox_->outcome = Outcome::NoCopy;
    else if (const int status = *reap(trial, 0); WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
      mailbox_->outcome = Outcome::ReachedBound;
  }
  limitTrial();
  return {mailbox_->bytes.data(), std::exchange(mailbox_->used, 0)};
}

void Snapshot::limitTrial() const {
  lowerLimit(RLIMIT_CPU, mailbox_->seconds);
  lowerLimit(RLIMIT_AS, mailbox_->addressSpace);
}

bool Snapshot::awaitAnswer() {
  constexpr timespec kPatience{.tv_sec = 0, .tv_nsec = 100'000'000};
  while (mailbox_->turn == Mailbox::Copy) {
    mailbox_->waitWhile(Mailbox::Copy, &kPatience);
    if (mailbox_->turn == Mailbox::Copy && reap(process_, WNOHANG)) return false;
  }
  return true;
}

Snapshot::Answer Snapshot::run(std::string_view order) {
  if (process_ == 0) return {Outcome::NoCopy};
  assert(order.size() <= mailbox_->bytes.size());
  // Steps are the real bound. These two end a trial that runs away without taking any.
  constexpr unsigned kSlowdown = 50;
  constexpr rlim_t kSpareAddressSpace = rlim_t{4} << 30;
  mailbox_->seconds =
      duration_cast<std::chrono::seconds>(10s + (kSlowdown * (timeUsed() - timeUsedBefore_))).count();
  mailbox_->addressSpace = (2 * platform::memoryUse().reserved) + kSpareAddressSpace;
  mailbox_->used = order.copy(mailbox_->bytes.data(), order.size());
  mailbox_->outcome = Outcome::Crashed;
  mailbox_->giveTurnTo(Mailbox::Copy);
  if (!awaitAnswer()) process_ = 0;
  if (process_ == 0 || mailbox_->outcome == Outcome::NoCopy) return {Outcome::NoCopy};

  Answer answer{mailbox_->outcome, mailbox_->call};
  for (std::string_view rest(mailbox_->bytes.data(), mailbox_->used); !rest.empty();) {
    std::size_t size = 0;
    std::memcpy(&size, rest.data(), sizeof size);
    answer.messages.emplace_back(rest.substr(sizeof size, size));
    rest.remove_prefix(sizeof size + size);
  }
  return answer;
}

void Snapshot::send(std::string_view message) {
  const std::size_t size = message.size();
  if (mailbox_->used + sizeof size + size > mailbox_->bytes.size()) leave(Outcome::ReachedBound);
  char *const end = &mailbox_->bytes[mailbox_->used];
  std::memcpy(end, &size, sizeof size);
  mailbox_->used += sizeof size + message.copy(end + sizeof size, size);
}

void Snapshot::leave(Outcome outcome, long call) {
  mailbox_->outcome = outcome;
  mailbox_->call = call;
  directCall(SYS_exit_group, 0);
  __builtin_unreachable();
}

void Snapshot::drop() {
  if (process_ == 0) return;
  directCall(SYS_kill, process_, SIGKILL);
  reap(std::exchange(process_, 0), 0);
}

void Snapshot::disown() {
  threads::clockLog = nullptr;
  if (mailbox_)
    directCall(SYS_munmap, reinterpret_cast<long>(std::exchange(mailbox_, nullptr)), sizeof(Mailbox));
  process_ = 0;
}

} // namespace spawnsan

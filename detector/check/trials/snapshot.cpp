#include "detector/check/trials/snapshot.h"

#include "runtime/platform/confinement.h"
#include "runtime/platform/context.h"
#include "runtime/platform/process_facts.h"
#include "runtime/threads/clock_log.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <climits>
#include <csignal>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <utility>

namespace spawnsan {

using platform::directCall;

enum class Snapshot::Stage : int { Asleep, Ordered, Arrived };

struct Snapshot::Shared {
  std::atomic<Stage> stage;
  bool hasArrived;
  rlim_t seconds;
  rlim_t addressSpace;
  threads::ClockLog clocks;
  Mailbox mailbox;

  void enter(Stage next) {
    stage = next;
    directCall(SYS_futex, reinterpret_cast<long>(&stage), FUTEX_WAKE, INT_MAX);
  }
  void waitWhile(Stage current, const timespec *patience) {
    directCall(SYS_futex, reinterpret_cast<long>(&stage), FUTEX_WAIT, static_cast<int>(current),
               reinterpret_cast<long>(patience));
  }
  bool stopSharingOtherMemory() {
    return platform::stopSharingMemory({reinterpret_cast<char *>(this), sizeof *this});
  }
};

namespace {

/// Not through the C library, whose readings the copies repeat.
std::chrono::nanoseconds timeUsed() {
  timespec time{};
  directCall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, reinterpret_cast<long>(&time));
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void advise(const std::vector<std::span<char>> &ranges, int advice) {
  for (const std::span<char> range : ranges)
    directCall(SYS_madvise, reinterpret_cast<long>(range.data()), range.size(), advice);
}

void lowerLimit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

} // namespace

std::optional<std::vector<std::string>> Snapshot::take(const std::vector<std::span<char>> &disposable) {
  drop();
  if (!shared_) shared_ = static_cast<Shared *>(mapShared(sizeof(Shared)));
  if (!shared_) return std::nullopt;
  shared_->stage = Stage::Ordered;
  shared_->clocks.count = 0;
  threads::clockLog = &shared_->clocks;
  timeUsedBefore_ = timeUsed();
  sigset_t all;
  sigset_t programs;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &programs);
  advise(disposable, MADV_WIPEONFORK);
  process_ = std::max(platform::forkUnseen(), -1L);
  advise(disposable, MADV_KEEPONFORK);
  std::optional<std::vector<std::string>> order;
  if (process_ == 0) order = serve();
  sigprocmask(SIG_SETMASK, &programs, nullptr);
  if (!order && (process_ < 0 || !waitWhile(Stage::Ordered))) process_ = 0;
  if (order && !platform::confine([](long call, bool isInput) {
        Mailbox::leave({isInput ? Outcome::NeededInput : Outcome::NeededCall, call});
      }))
    Mailbox::leave(Outcome::NotConfined);
  return order;
}

/// Returns only in a copy.
std::vector<std::string> Snapshot::serve() {
  if (!platform::stopSharingFiles() || !shared_->stopSharingOtherMemory()) directCall(SYS_exit_group, 0);
  do {
    shared_->enter(Stage::Asleep);
    while (shared_->stage == Stage::Asleep) shared_->waitWhile(Stage::Asleep, nullptr);
  } while (!shared_->mailbox.runCopy());
  lowerLimit(RLIMIT_CPU, shared_->seconds);
  lowerLimit(RLIMIT_AS, shared_->addressSpace);
  return shared_->mailbox.takeMessages();
}

void Snapshot::arrive() {
  if (!shared_->stopSharingOtherMemory()) Mailbox::leave(Outcome::NoCopy);
  shared_->hasArrived = true;
  shared_->enter(Stage::Arrived);
}

bool Snapshot::waitWhile(Stage stage) {
  constexpr timespec kPatience{.tv_sec = 0, .tv_nsec = 100'000'000};
  while (process_ != 0 && shared_->stage == stage) {
    shared_->waitWhile(stage, &kPatience);
    if (shared_->stage == stage && reap(process_, WNOHANG)) process_ = 0;
  }
  return process_ != 0;
}

std::chrono::nanoseconds Snapshot::age() const { return timeUsed() - timeUsedBefore_; }

bool Snapshot::start(const std::vector<std::string> &order, std::chrono::seconds spareTime) {
  if (process_ == 0) return false;
  assert(shared_->stage == Stage::Asleep);
  // Steps are the real bound. These two end a trial that runs away without taking any.
  constexpr unsigned kSlowdown = 50;
  constexpr rlim_t kSpareAddressSpace = rlim_t{4} << 30;
  shared_->seconds = duration_cast<std::chrono::seconds>(spareTime + (kSlowdown * age())).count();
  shared_->addressSpace = (2 * platform::memoryUse().reserved) + kSpareAddressSpace;
  shared_->mailbox.takeMessages();
  if (!std::ranges::all_of(order, [&](const std::string &part) { return shared_->mailbox.put(part); })) {
    drop();
    return false;
  }
  shared_->hasArrived = false;
  shared_->enter(Stage::Ordered);
  return waitWhile(Stage::Ordered) && shared_->hasArrived;
}

bool Snapshot::hasAnswer() const { return process_ == 0 || shared_->stage == Stage::Asleep; }

Answer Snapshot::awaitAnswer() {
  if (!waitWhile(Stage::Arrived)) return {{Outcome::NoCopy}};
  Answer answer = shared_->mailbox.takeAnswer();
  // The order itself may still be there.
  if (answer.outcome == Outcome::NoCopy) answer.messages.clear();
  return answer;
}

void Snapshot::drop() {
  if (process_ == 0) return;
  directCall(SYS_kill, process_, SIGKILL);
  reap(std::exchange(process_, 0), 0);
}

void Snapshot::disown() {
  threads::clockLog = nullptr;
  if (shared_)
    directCall(SYS_munmap, reinterpret_cast<long>(std::exchange(shared_, nullptr)), sizeof(Shared));
  process_ = 0;
}

} // namespace spawnsan

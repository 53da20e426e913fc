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
#include <utility>

namespace spawnsan {

using platform::directCall;

namespace {

/// One process waits for another to change it.
class Flag {
public:
  [[nodiscard]] bool isSet() const { return word_ != 0; }
  void change(bool isSet) {
    word_ = isSet ? 1 : 0;
    directCall(SYS_futex, reinterpret_cast<long>(&word_), FUTEX_WAKE, INT_MAX);
  }
  void await(bool isSet) {
    while (this->isSet() != isSet) sleep(isSet, nullptr);
  }
  /// Returns false if the other process has ended instead.
  bool await(bool isSet, auto hasEnded) {
    constexpr timespec kPatience{.tv_sec = 0, .tv_nsec = 1'000'000};
    while (this->isSet() != isSet && !hasEnded()) sleep(isSet, &kPatience);
    return this->isSet() == isSet;
  }

private:
  void sleep(bool wanted, const timespec *patience) {
    directCall(SYS_futex, reinterpret_cast<long>(&word_), FUTEX_WAIT, wanted ? 0 : 1,
               reinterpret_cast<long>(patience));
  }

  std::atomic<int> word_;
};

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

struct Snapshot::Desk {
  std::atomic<bool> isTaken;
  std::uint64_t turn;
  Flag hasArrived;
  rlim_t seconds;
  rlim_t addressSpace;
  Mailbox mailbox;
};

struct Snapshot::Shared {
  Flag isAwake;
  std::atomic<bool> isAnswerAwaited;
  Desk *ordered;
  threads::ClockLog clocks;
  std::array<Desk, kDesks> desks;

  bool stopSharingOtherMemory() {
    return platform::stopSharingMemory({reinterpret_cast<char *>(this), sizeof *this});
  }
};

std::optional<std::vector<std::string>> Snapshot::take(const std::vector<std::span<char>> &disposable) {
  drop();
  if (!shared_) shared_ = static_cast<Shared *>(mapShared(sizeof(Shared)));
  if (!shared_) return std::nullopt;
  shared_->isAwake.change(true);
  if (std::ranges::none_of(shared_->desks, &Desk::isTaken)) shared_->clocks.count = 0;
  threads::nextReading = shared_->clocks.count;
  threads::clockLog = &shared_->clocks;
  timeUsedBefore_ = platform::timeUsed();
  sigset_t all;
  sigset_t programs;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &programs);
  advise(disposable, MADV_WIPEONFORK);
  process_ = std::max(platform::forkUnseen(platform::Kinship::Child), -1L);
  advise(disposable, MADV_KEEPONFORK);
  std::optional<std::vector<std::string>> order;
  if (process_ == 0) order = serve();
  sigprocmask(SIG_SETMASK, &programs, nullptr);
  if (!order && (process_ < 0 || !awaitSleep())) process_ = 0;
  if (order && !platform::confine([](long call, bool isInput) {
        Mailbox::leave({isInput ? Outcome::NeededInput : Outcome::NeededCall, call});
      }))
    Mailbox::leave(Outcome::NotConfined);
  return order;
}

/// Returns only in a copy.
std::vector<std::string> Snapshot::serve() {
  if (!platform::stopSharingFiles() || !shared_->stopSharingOtherMemory()) directCall(SYS_exit_group, 0);
  // The original must learn how a copy has ended, while this one sleeps on.
  do {
    shared_->isAwake.change(false);
    shared_->isAwake.await(true);
    desk_ = shared_->ordered;
  } while (!desk_->mailbox.startCopy(platform::Kinship::Sibling));
  lowerLimit(RLIMIT_CPU, desk_->seconds);
  lowerLimit(RLIMIT_AS, desk_->addressSpace);
  return desk_->mailbox.takeMessages();
}

void Snapshot::arrive() {
  if (!shared_->stopSharingOtherMemory()) Mailbox::leave(Outcome::NoCopy);
  desk_->hasArrived.change(true);
}

/// The original comes first, since its work cannot be shared out later. Then each copy gets one in its turn.
std::size_t Snapshot::shareOf(std::size_t cores) const {
  std::size_t older = 0;
  std::size_t younger = 0;
  for (const Desk &other : shared_->desks)
    if (&other != desk_ && other.isTaken && !other.mailbox.hasEnding())
      ++(other.turn < desk_->turn ? older : younger);
  const std::size_t left = std::max<std::size_t>(cores - (shared_->isAnswerAwaited ? 0 : 1), 1);
  if (older != 0) return older < left ? 1 : 0;
  return left - std::min(younger, left - 1);
}

bool Snapshot::awaitSleep() {
  if (!shared_->isAwake.await(false, [&] { return platform::hasEnded(process_); })) drop();
  return process_ != 0;
}

Snapshot::Desk *Snapshot::start(const std::vector<std::string> &order, std::chrono::seconds spareTime) {
  if (process_ == 0) return nullptr;
  Desk *desk = std::ranges::find_if_not(shared_->desks, &Desk::isTaken);
  assert(desk != shared_->desks.end() && !shared_->isAwake.isSet());
  // Steps are the real bound. These two end a trial that runs away without taking any.
  constexpr unsigned kSlowdown = 50;
  constexpr rlim_t kSpareAddressSpace = rlim_t{4} << 30;
  const std::chrono::nanoseconds age = platform::timeUsed() - timeUsedBefore_;
  desk->seconds = duration_cast<std::chrono::seconds>(spareTime + (kSlowdown * age)).count();
  desk->addressSpace = (2 * platform::memoryUse().reserved) + kSpareAddressSpace;
  desk->turn = ++orders_;
  desk->hasArrived.change(false);
  desk->mailbox.takeMessages();
  if (!std::ranges::all_of(order, [&](const std::string &part) { return desk->mailbox.put(part); }))
    return nullptr;
  shared_->ordered = desk;
  desk->isTaken = true;
  shared_->isAwake.change(true);
  if (awaitSleep()) return desk;
  desk->isTaken = false;
  return nullptr;
}

bool Snapshot::awaitArrival(Desk *desk) {
  return desk && desk->hasArrived.await(true, [&] { return desk->mailbox.hasCopyEnded(); });
}

bool Snapshot::hasAnswer(const Desk *desk) { return !desk || desk->mailbox.hasCopyEnded(); }

Answer Snapshot::awaitAnswer(Desk *desk) {
  if (!desk) return {{Outcome::NoCopy}};
  // What a child has read counts for its parent, once it is reaped.
  const platform::OwnReads ofCopy;
  shared_->isAnswerAwaited = true;
  desk->mailbox.awaitCopy();
  shared_->isAnswerAwaited = false;
  desk->isTaken = false;
  Answer answer = desk->mailbox.takeAnswer();
  // The order itself may still be there.
  if (answer.outcome == Outcome::NoCopy) answer.messages.clear();
  return answer;
}

void Snapshot::drop() {
  if (process_ == 0) return;
  directCall(SYS_kill, process_, SIGKILL);
  platform::reap(std::exchange(process_, 0));
}

void Snapshot::disown() {
  threads::clockLog = nullptr;
  if (shared_)
    directCall(SYS_munmap, reinterpret_cast<long>(std::exchange(shared_, nullptr)), sizeof(Shared));
  process_ = 0;
}

} // namespace spawnsan

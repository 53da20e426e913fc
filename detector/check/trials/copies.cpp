#include "detector/check/trials/copies.h"

#include "runtime/platform/context.h"

#include <algorithm>
#include <cassert>
#include <csignal>
#include <sched.h>
#include <sys/syscall.h>

namespace spawnsan {

bool Copies::prepare() {
  constexpr std::size_t kMost = 8;
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  cores_ = std::max(CPU_COUNT(&cores), 1);
  constexpr timespec kNap{.tv_sec = 0, .tv_nsec = 1'000'000};
  while (snapshot_.shareOf(cores_) == 0) platform::directCall(SYS_nanosleep, reinterpret_cast<long>(&kNap));
  const std::size_t count = std::min({cores_, affordableCopies(), kMost});
  do {
    auto *mailbox = static_cast<Mailbox *>(mapShared(sizeof(Mailbox)));
    if (!mailbox) break;
    idle_.push_back(mailbox);
  } while (idle_.size() < count);
  return !idle_.empty();
}

bool Copies::start(const Plan &plan) {
  assert(!idle_.empty() && !has(plan));
  Mailbox *mailbox = busy_[plan] = idle_.back();
  idle_.pop_back();
  return mailbox->startCopy();
}

void Copies::await() {
  const long ended = platform::awaitAnyChild();
  auto copy = std::ranges::find(busy_, ended, [](const auto &entry) { return entry.second->copy(); });
  // None could be made.
  if (copy == busy_.end()) copy = busy_.begin();
  Mailbox &mailbox = *idle_.emplace_back(copy->second);
  mailbox.awaitCopy();
  answers_.emplace(busy_.extract(copy).key(), mailbox.takeAnswer());
}

const Ending *Copies::peekAt(const Plan &plan) const {
  const auto found = answers_.find(plan);
  return found != answers_.end() ? &found->second : nullptr;
}

std::optional<Answer> Copies::takeAnswer(const Plan &plan) {
  auto entry = answers_.extract(plan);
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

void Copies::abandonAll() {
  for (const auto &[plan, mailbox] : busy_)
    if (mailbox->copy() > 0) platform::directCall(SYS_kill, mailbox->copy(), SIGKILL);
  while (!busy_.empty()) await();
  answers_.clear();
}

} // namespace spawnsan

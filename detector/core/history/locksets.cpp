#include "detector/core/history/locksets.h"

#include <algorithm>
#include <cassert>
#include <stdexcept>
#include <utility>

namespace spawnsan {
namespace {

std::uint32_t checkedId(std::size_t id) {
  if (id >= kImplicitLock) throw std::length_error("the program used too many locks");
  return static_cast<std::uint32_t>(id);
}

} // namespace

Locksets::Locksets(Findings &findings) : findings_(findings), acquisitions_{{Acquisition::Ended}} {
  intern({});
  intern({{kAtomicLock, 0, false}});
}

LockId Locksets::newLock() { return checkedId(nextLock_++); }

void Locksets::acquire(LockId lock, bool shared, std::size_t depth) {
  assert(lock != kAtomicLock && (lock & ~kImplicitLock) < nextLock_);
  const auto again = std::ranges::find(held_, lock, [](const Held &held) { return held.hold.lock; });
  if (again != held_.end()) {
    ++again->count;
    return;
  }
  held_.push_back({{lock, 0, shared}, 1, depth, 0});
  forgetCurrent();
  if (held_.size() >= kMaxHeld && reliedOnMaxHeld_)
    findings_.cannotVouch(
        "a strand held 16 locks at once, in a program that reads one place under many different locks");
}

void Locksets::release(LockId lock) {
  const auto found = std::ranges::find(held_, lock, [](const Held &held) { return held.hold.lock; });
  if (found == held_.end() || --found->count != 0) return;
  end(*found);
  held_.erase(found);
}

void Locksets::end(const Held &held) {
  forgetCurrent();
  if (held.hold.acquisition == 0) return;
  Acquisition &acquisition = acquisitions_[held.hold.acquisition];
  acquisition.state = held.spawnDepth != 0 ? Acquisition::Void : Acquisition::Ended;
  if (acquisition.state == Acquisition::Void && acquisition.excusedConflict)
    findings_.cannotVouch(
        "a lock that was held at a spawn was released before the sync, so it may not protect that "
        "child's accesses; hold it until the sync, or take it inside the child");
}

void Locksets::beginChild(std::size_t depth) {
  assert(depth != 0);
  for (Held &held : held_) {
    if (held.spawnDepth == 0) held.spawnDepth = depth;
    // It is the parent's, even if the parent took it with this region already open.
    held.depth = std::min(held.depth, depth - 1);
    numberAcquisition(held);
  }
}

void Locksets::numberAcquisition(Held &held) {
  if (held.hold.acquisition != 0) return;
  held.hold.acquisition = checkedId(acquisitions_.size());
  acquisitions_.emplace_back();
  forgetCurrent();
}

Locksets::Holdings Locksets::exchange(Holdings holdings) {
  forgetCurrent();
  return std::exchange(held_, std::move(holdings));
}

Locksets::Holdings Locksets::lend() {
  Holdings lent;
  for (Held &held : held_) {
    if (held.hold.lock >= kImplicitLock) continue;
    numberAcquisition(held);
    lent.push_back({held.hold, held.count, 0, 0});
  }
  return lent;
}

void Locksets::catchUpWith(const Holdings &lent) {
  const auto has = [](const Holdings &holdings, const Held &held) {
    return std::ranges::count(holdings, held.hold, &Held::hold) != 0;
  };
  std::erase_if(held_, [&](const Held &held) { return held.hold.lock < kImplicitLock && !has(lent, held); });
  for (const Held &held : lent)
    if (!has(held_, held)) held_.push_back(held);
  forgetCurrent();
}

void Locksets::endChild(std::size_t depth) {
  // What a child takes and keeps is not the continuation's.
  std::erase_if(held_, [&](const Held &held) {
    if (held.depth >= depth) end(held);
    return held.depth >= depth;
  });
}

void Locksets::sync(std::size_t depth) {
  assert(depth != 0);
  for (Held &held : held_) {
    if (held.spawnDepth >= depth) held.spawnDepth = 0;
    held.depth = std::min(held.depth, depth - 1);
  }
}

void Locksets::noteThreadMayChange() {
  for (Held &held : held_) held.mayHaveChangedThreads = true;
}

bool Locksets::mayHaveChangedThreads(LockId lock) const {
  return std::ranges::any_of(held_, [&](const Held &held) {
    return held.hold.lock == lock && (held.mayHaveChangedThreads || held.spawnDepth != 0);
  });
}

LocksetId Locksets::findCurrent(bool atomic) {
  if (held_.empty()) return current_[1] = kOnlyAtomic;
  if (const Hold hold = held_.front().hold;
      !atomic && held_.size() == 1 && hold.acquisition == 0 && !hold.shared && hold.lock < kImplicitLock) {
    if (hold.lock >= alone_.size()) alone_.resize(hold.lock + 1, kNoLocks);
    if (alone_[hold.lock] == kNoLocks) alone_[hold.lock] = intern({hold});
    return current_[0] = alone_[hold.lock];
  }
  sorted_.clear();
  if (atomic) sorted_.push_back({kAtomicLock, 0, false});
  for (const Held &held : held_) sorted_.push_back(held.hold);
  std::ranges::sort(sorted_);
  return current_[atomic ? 1 : 0] = intern(sorted_);
}

bool Locksets::protect(LocksetId first, LocksetId second) {
  std::uint32_t provisional = 0;
  for (const Hold earlier : holds(first)) {
    for (const Hold later : holds(second)) {
      if (earlier.lock != later.lock || (earlier.shared && later.shared)) continue;
      if (acquisitions_[earlier.acquisition].state == Acquisition::Void) continue;
      if (later.acquisition == 0) return true;
      if (earlier.acquisition != later.acquisition) provisional = later.acquisition;
    }
  }
  if (provisional != 0) acquisitions_[provisional].excusedConflict = true;
  return provisional != 0;
}

bool Locksets::shareImplicitLock(LocksetId first, LocksetId second) const {
  return std::ranges::any_of(holds(second), [&](Hold hold) {
    return hold.lock >= kImplicitLock && std::ranges::binary_search(holds(first), hold.lock, {}, &Hold::lock);
  });
}

bool Locksets::implies(Hold hold, LocksetId set) const {
  if (acquisitions_[hold.acquisition].state == Acquisition::Void) return true;
  return std::ranges::any_of(holds(set), [&](Hold other) {
    return other.lock == hold.lock && (hold.shared || !other.shared) &&
           (other.acquisition == hold.acquisition ||
            acquisitions_[other.acquisition].state == Acquisition::Ended);
  });
}

std::size_t Locksets::HoldsHash::operator()(const std::vector<Hold> &holds) const {
  constexpr std::size_t kPrime = 1'000'003;
  std::size_t hash = 0;
  for (const Hold hold : holds) hash = (((hash * kPrime) + hold.acquisition) * kPrime) + hold.lock;
  return hash;
}

LocksetId Locksets::intern(const std::vector<Hold> &holds) {
  // Each lock is there once, in order, which the searches rely on.
  assert(std::ranges::adjacent_find(holds, std::greater_equal(), &Hold::lock) == holds.end());
  const auto [entry, isNew] = ids_.try_emplace(holds, checkedId(sets_.size()));
  if (!isNew) return entry->second;
  sets_.push_back(&entry->first);
  const auto isOrdinary = [](Hold hold) { return hold.acquisition == 0 && hold.lock < kImplicitLock; };
  const bool excludesItself =
      std::ranges::all_of(holds, isOrdinary) && !std::ranges::all_of(holds, &Hold::shared);
  traits_.push_back({excludesItself, excludesItself && holds.size() == 1});
  return entry->second;
}

} // namespace spawnsan

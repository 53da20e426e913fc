#include "detector/core/order/hand_overs.h"

#include <algorithm>
#include <utility>

namespace spawnsan {
namespace {

void raise(std::span<RecordId> into, std::span<const RecordId> from) {
  assert(into.size() >= from.size());
#pragma clang loop vectorize(disable) unroll(disable)
  for (std::size_t worker = 0; worker < from.size(); ++worker)
    into[worker] = std::max(into[worker], from[worker]);
}

void join(HandOvers::Clock &into, std::span<const RecordId> from) {
  if (into.size() < from.size()) into.resize(from.size());
  raise(into, from);
}

void forEachTime(std::span<RecordId> clock, const std::function<void(RecordId &)> &visit) {
  for (RecordId &time : clock)
    if (time != 0) visit(time);
}

} // namespace

void HandOvers::reset() {
  turns_.erase(turns_.begin(), turns_.end() - 1);
  turns_.front().begin = kFirstRecord;
  if (!std::exchange(isInUse_, false)) return;
  for (Worker &each : workers_) {
    each.clear();
    each.past.clear();
  }
  hasReleased_ = false;
  if (anyMade()) objects_ = {};
  forgotten_.clear();
  horizon_ = 0;
}

void HandOvers::runOn(unsigned worker) {
  if (worker >= workers_.size()) workers_.resize(worker + 1);
  if (turns_.back().begin == now())
    turns_.back().worker = worker;
  else
    turns_.push_back({now(), worker});
}

unsigned HandOvers::workerOf(Handle access) const {
  if (recordOf(access) >= turns_.back().begin) return worker();
  return std::prev(std::ranges::upper_bound(turns_, recordOf(access), {}, &Turn::begin))->worker;
}

bool HandOvers::leadFrom(Handle access) const {
  if (recordOf(access) >= horizon_) return false;
  const Clock &acquired = workers_[worker()].acquired;
  const unsigned from = workerOf(access);
  return from < acquired.size() && recordOf(access) < acquired[from];
}

void HandOvers::addPresent(Clock &clock) const {
  join(clock, workers_[worker()].acquired);
  join(clock, workers_[worker()].past);
  if (clock.size() <= worker()) clock.resize(worker() + 1);
  clock[worker()] = now();
}

void HandOvers::take(std::span<const RecordId> released) {
  Clock &acquired = running().acquired;
#pragma clang loop vectorize(disable) unroll(disable)
  for (std::size_t from = 0; from < released.size(); ++from) {
    if (released[from] <= (from < acquired.size() ? acquired[from] : 0)) continue;
    if (from >= acquired.size()) acquired.resize(from + 1);
    acquired[from] = released[from];
    horizon_ = std::max(horizon_, released[from]);
  }
}

void HandOvers::release(std::uintptr_t object, Sequence sequence) {
  isInUse_ = hasReleased_ = true;
  const Worker &own = running();
  const auto clock =
      objects_.make(object, std::max({own.acquired.size(), own.past.size(), worker() + std::size_t{1}}));
  if (sequence == Sequence::New) std::ranges::fill(clock, 0);
  raise(clock, own.acquired);
  raise(clock, own.past);
  clock[worker()] = now();
}

void HandOvers::acquire(std::uintptr_t object) {
  take(objects_.find(object));
  take(forgotten_);
}

void HandOvers::writeRelaxed(std::uintptr_t object, Sequence sequence) {
  if (sequence == Sequence::New) std::ranges::fill(objects_.find(object), 0);
  if (const Clock &fenced = running().atFence; !fenced.empty())
    raise(objects_.make(object, fenced.size()), fenced);
}

void HandOvers::readRelaxed(std::uintptr_t object) {
  if (!anyMade()) return;
  join(running().seen, objects_.find(object));
  join(running().seen, forgotten_);
}

void HandOvers::releaseByFence() {
  isInUse_ = hasReleased_ = true;
  addPresent(running().atFence);
}

void HandOvers::acquireByFence() { take(running().seen); }

void HandOvers::stamp(Stamp &stamp) const {
  join(stamp.acquired, workers_[worker()].acquired);
  addPresent(stamp.past);
  stamp.worker = stamp.worker == Stamp::kNone || stamp.worker == worker() ? worker() : Stamp::kSeveral;
}

void HandOvers::merge(Stamp &into, const Stamp &from) {
  join(into.acquired, from.acquired);
  join(into.past, from.past);
  if (from.worker != Stamp::kNone)
    into.worker = into.worker == Stamp::kNone || into.worker == from.worker ? from.worker : Stamp::kSeveral;
}

void HandOvers::learn(const Stamp &stamp) {
  join(running().acquired, stamp.acquired);
  if (stamp.worker == Stamp::kNone || stamp.worker == worker()) return;
  isInUse_ = true;
  join(running().past, stamp.past);
}

void HandOvers::passOnTo(unsigned worker) {
  if (worker == this->worker()) return;
  isInUse_ = true;
  if (worker >= workers_.size()) workers_.resize(worker + 1);
  join(workers_[worker].acquired, running().acquired);
  addPresent(workers_[worker].past);
}

/// Each time that a clock holds keeps the records on its two sides apart, so their number must be bounded.
void HandOvers::beforeCollection() {
  constexpr std::size_t kMostObjects = std::size_t{1} << 19;
  if (objects_.size() <= kMostObjects) return;
  objects_.forEach([&](std::span<RecordId> clock) { join(forgotten_, clock); });
  objects_ = {};
  objects_.make(0, 0); // So that anyMade() stays true.
}

void HandOvers::forEachBoundary(Knowledge &knowledge, const std::function<void(RecordId &)> &visit) {
  for (Clock *clock : {&knowledge.acquired, &knowledge.atFence, &knowledge.seen}) forEachTime(*clock, visit);
}

void HandOvers::forEachBoundary(Stamp &stamp, const std::function<void(RecordId &)> &visit) {
  forEachTime(stamp.acquired, visit);
  forEachTime(stamp.past, visit);
}

void HandOvers::forEachBoundary(const std::function<void(RecordId &)> &visit) {
  for (Turn &turn : turns_) visit(turn.begin);
  for (Worker &each : workers_) {
    forEachBoundary(each, visit);
    forEachTime(each.past, visit);
  }
  objects_.forEach([&](std::span<RecordId> clock) { forEachTime(clock, visit); });
  forEachTime(forgotten_, visit);
  if (horizon_ != 0) visit(horizon_);
}

/// Drops the turns that have no records left.
void HandOvers::afterCollection() {
  for (const Turn &turn : std::exchange(turns_, {})) {
    if (!turns_.empty() && turns_.back().begin == turn.begin) turns_.pop_back();
    if (turns_.empty() || turns_.back().worker != turn.worker) turns_.push_back(turn);
  }
}

} // namespace spawnsan

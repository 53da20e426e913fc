#include "detector/span/strand_meter.h"

namespace spawnsan::span {

void StrandMeter::Point::join(const Point &other) {
  if (other.path.plain.instructions > path.plain.instructions) trail = other.trail;
  path = Meter::longerPath(path, other.path);
}

StrandMeter::Point StrandMeter::here() {
  measure_();
  trail_.extend(meter_.takeCharges());
  return {meter_.path(), trail_};
}

void StrandMeter::goTo(const Point &point) {
  trail_ = point.trail;
  meter_.restartChild(point.path, *running_->construct);
}

void StrandMeter::precede(Point &point) {
  measure_();
  // Most iterations are no longer than an earlier one, and need no trail.
  if (meter_.path().plain.instructions > point.path.plain.instructions)
    point.join(here());
  else
    point.path = Meter::longerPath(point.path, meter_.path());
}

StrandMeter::State &StrandMeter::stateIn(Attached &attached) {
  if (!attached) attached.reset(new State(living_));
  return static_cast<State &>(*attached);
}

void StrandMeter::fork(Strand &child, const ForkTraits &traits) {
  Counter &construct = traits.construct ? *static_cast<Counter *>(traits.construct) : *running_->construct;
  if (!std::exchange(isActive_, true)) {
    measure_();
    meter_.beginChild(this, construct);
    --construct.children;
    root_.construct = &construct;
    trail_ = {};
  }
  State &state = stateIn(child.state);
  state.start = running_->point = here();
  if (traits.migrates) state.start.path.burdened += kBurden;
  state.construct = &construct;
  state.isCounted = traits.isCounted && child.mobility != Mobility::Pinned;
  if (traits.isCounted) ++construct.children;
  running_ = &state;
  goTo(state.start);
}

void StrandMeter::end(Strand &strand, Token &group) {
  precede(pointIn(group));
  strand.state.reset();
  running_ = strand.parent ? &stateOf(*strand.parent) : nullptr;
  if (running_) goTo(running_->point);
}

void StrandMeter::next(Strand &strand, Token &group) {
  // The items of a worker's own code could have run apart, but it did not leave that to the runtime.
  if (strand.itemsEndIn) return;
  precede(pointIn(group));
  if (running_->isCounted) ++running_->construct->children;
  goTo(running_->start);
}

void StrandMeter::acquire(Token &token) {
  Point joined = pointIn(token);
  precede(joined);
  goTo(joined);
}

void StrandMeter::join(Token &group) {
  acquire(group);
  group.state.reset();
  if (living_ != 1) return;
  for (const Charge charge : trail_.charges()) meter_.log(charge);
  meter_.endChild();
  meter_.sync();
  isActive_ = false;
}

void StrandMeter::pour(Token &from, Token &into) {
  pointIn(into).join(pointIn(from));
  from.state.reset();
}

void StrandMeter::resume(Strand &strand) {
  if (running_) running_->point = here();
  running_ = &stateOf(strand);
  goTo(running_->point);
}

} // namespace spawnsan::span

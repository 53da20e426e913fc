#include "detector/check/trials/takes.h"

namespace spawnsan {

using strands::Step;

bool Takes::isInSide(const Strand &strand) {
  if (lastAsked_.first == strand.id) return lastAsked_.second;
  const Strand *each = &strand;
  while (each && each->id != side_) each = each->parent;
  lastAsked_ = {strand.id, each != nullptr};
  return lastAsked_.second;
}

/// An update that follows an update is most likely a count, which keeps nobody out.
void Takes::approach(Step step, const volatile void *object) {
  claim_ = step != Step::Update ? object : nullptr;
}

void Takes::noteStep(const Strand &strand, Step step, const volatile void *object) {
  claim_ = nullptr;
  if (!object || step == Step::Wait || !isInSide(strand)) return;
  Take &take = byObject_[object];
  const bool opens = step == Step::Take || step == Step::Update;
  // A flag that is set under a lock is taken with the lock. Any other store may take something by itself.
  if (!std::exchange(take.isOpen, opens) || opens) take = {{strand.id, strand.steps}, ++made_, opens};
}

void Takes::meet(const volatile void *object) {
  const auto found = byObject_.find(object);
  if (found == byObject_.end()) return;
  if (found->second.order > latestMet_.order) latestMet_ = found->second;
  if (object == claim_) claimMet_ = found->second.point;
}

} // namespace spawnsan

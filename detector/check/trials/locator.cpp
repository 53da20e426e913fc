#include "detector/check/trials/locator.h"

#include "runtime/strands/fiber.h"

namespace spawnsan {

using strands::Step;

Locator::Locator(Detector &detector, std::function<void()> pause)
    : detector_(detector), pause_(std::move(pause)) {
  detector.addKeeper(*this);
  moments_.push_back({kFirstRecord, pathOf(nullptr), 0, nullptr});
}

/// A simd lane that had to become a strand has none of its own.
Locator::Path Locator::pathOf(const Strand *strand) const {
  for (; strand; strand = strand->parent)
    if (const auto found = paths_.find(strand); found != paths_.end()) return found->second;
  return std::make_shared<Ancestry>(Ancestry{{strands::rootStrand().id}, nullptr, 0});
}

void Locator::noteMoment(const Strand &strand) {
  const RecordId now = detector_.state().header.nextRecord;
  if (moments_.back().begin == now) moments_.pop_back();
  moments_.push_back({now, pathOf(&strand), strand.steps, takesByFiber_[&strands::currentFiber()]});
  detector_.outdateRecords();
}

void Locator::began(Strand &strand) {
  const Path parent = pathOf(strand.parent);
  paths_[&strand] = std::make_shared<Ancestry>(
      Ancestry{{strand.id, strand.mobility, strand.dealing}, parent, parent->depth + 1});
  noteMoment(strand);
}

void Locator::reaches(Strand &strand, Step step, const volatile void *object) {
  pause_();
  Takes &takes = takesByFiber_[&strands::currentFiber()];
  if (step != Step::Fork) {
    std::vector<Take> open = takes ? *takes : std::vector<Take>();
    std::erase_if(open, [&](const Take &take) { return take.object == object; });
    // Any update may be the taking of a lock that is made of atomics.
    if (step != Step::Give) open.push_back({object, pathOf(&strand), strand.steps});
    if (open.size() > Whereabouts::kMostTakes) open.erase(open.begin());
    takes = std::make_shared<const std::vector<Take>>(std::move(open));
  }
  ++strand.steps;
  noteMoment(strand);
  detector_.refreshRecords();
}

void Locator::ends(Strand &strand) {
  pause_();
  paths_.erase(&strand);
}

void Locator::runs(Strand &strand) { noteMoment(strand); }

Whereabouts Locator::find(Handle first, bool isOnOneWorker) const {
  const Moment &earlier = *std::prev(std::ranges::upper_bound(moments_, recordOf(first), {}, &Moment::begin));
  const Moment &now = moments_.back();
  Whereabouts where{earlier.path->strand,
                    now.path->strand,
                    {earlier.path->strand.id, earlier.steps},
                    {now.path->strand.id, now.steps}};
  where.isOnOneWorker = isOnOneWorker;

  // Each side is the outermost strand that can move and that does not hold the other access.
  const Ancestry *firstSide = earlier.path.get();
  for (const Ancestry *one = firstSide, *other = now.path.get();
       one->depth + other->depth != 0 && one != other;) {
    if (one->depth >= other->depth) {
      if (one->strand.canMove()) where.firstSide = (firstSide = one)->strand;
      one = one->parent.get();
    } else {
      if (other->strand.canMove()) where.secondSide = other->strand;
      other = other->parent.get();
    }
    if (one == other && one == earlier.path.get()) where.firstSide.mobility = Mobility::Pinned;
    if (one == other && one == now.path.get()) where.secondSide.mobility = Mobility::Pinned;
  }

  const Ancestry *around = now.path.get();
  for (StrandId &id : where.aroundSecond) {
    if (around->strand.mobility != Mobility::Child || !where.secondSide.canMove()) break;
    id = around->strand.id;
    if (id == where.secondSide.id) break;
    around = around->parent.get();
  }

  std::vector<StrandId> within;
  for (const Ancestry *each = earlier.path.get(); each != firstSide; each = each->parent.get())
    if (each->strand.mobility >= Mobility::Task) within.push_back(each->strand.id);
  // Each needs a stack in the trial, so of a deep recursion only the two ends are taken.
  constexpr std::ptrdiff_t kHalf = std::tuple_size_v<strands::NestedStrands> / 2;
  if (within.size() > where.withinFirst.size()) within.erase(within.begin() + kHalf, within.end() - kHalf);
  std::ranges::copy(within, where.withinFirst.begin());

  auto *slot = where.takes.begin();
  for (const Take &take : earlier.takes ? *earlier.takes : std::vector<Take>()) {
    const Ancestry *taker = take.path.get();
    while (taker->depth > firstSide->depth) taker = taker->parent.get();
    if (taker == firstSide) *slot++ = {take.path->strand.id, take.stepsBefore};
  }
  return where;
}

void Locator::forEachBoundary(const std::function<void(RecordId &)> &visit) {
  for (Moment &moment : moments_) visit(moment.begin);
}

/// Drops the moments that have no records left.
void Locator::afterCollection() {
  for (Moment &moment : std::exchange(moments_, {})) {
    if (!moments_.empty() && moments_.back().begin == moment.begin) moments_.pop_back();
    moments_.push_back(std::move(moment));
  }
}

} // namespace spawnsan

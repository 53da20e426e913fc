#include "detector/check/trials/takes.h"

#include "runtime/strands/fiber.h"

namespace spawnsan {

using strands::Step;

namespace {

/// A worker keeps its locks from one item to the next. Its items have consecutive ids.
bool isOf(const Side &side, const Strand &strand) {
  return side.id - strand.id <= (side.mobility == Mobility::Item ? side.dealing.number : 0);
}

} // namespace

/// The second may be a thread or a child that the first has started.
const Side *Takes::sideOf(const Strand &strand) {
  if (lastAsked_.first == strand.id) return lastAsked_.second;
  const Strand *each = &strand;
  while (each && !isOf(first_, *each) && !isOf(second_, *each)) each = each->parent;
  lastAsked_ = {strand.id, !each ? nullptr : isOf(first_, *each) ? &first_ : &second_};
  return lastAsked_.second;
}

bool Takes::noteIfOthers(const Strand &strand, Object object, bool isRead) {
  if (!isHeld_ && sideOf(strand) == &first_) return false;
  if (const void *fiber = &strands::currentFiber(); std::exchange(lastUser_, fiber) != fiber)
    lastUse_ = &lastUses_[fiber];
  const bool isTest =
      isRead && (!isHeld_ || mayBeTaken_[filterIndexOf(object)]) && sideOf(strand) == &second_;
  *lastUse_ = {object, isTest ? Point{strand.id, strand.steps} : Point()};
  if (isHeld_) meet(object);
  return true;
}

void Takes::noteRead(const Strand &strand, Object object) {
  if (!noteIfOthers(strand, object, /*isRead=*/true)) lastReads_ = {lastReads_.back(), object};
}

void Takes::noteStep(const Strand &strand, Step step, Object object) {
  if (!object || step == Step::Wait || noteIfOthers(strand, object, /*isRead=*/false)) return;
  const bool wasTested = std::exchange(lastReads_, {}).front() == object;
  const bool opens = step == Step::Take || step == Step::Update;
  Take &take = byObject_[object];
  // A flag that is set under a lock is taken with the lock. Any other store may take something by itself.
  if (take.kind == Kind::Open && !opens)
    take.kind = Kind::Closed;
  else
    take = {{strand.id, strand.steps}, ++made_, opens ? Kind::Open : Kind::Store, wasTested};
}

void Takes::beginHold(Step step, Object object, bool isAtTake) {
  isHeld_ = true;
  // A consumer would otherwise lead back through all that its producer has ever done.
  if (isAtTake)
    std::erase_if(byObject_, [&](const auto &entry) {
      return entry.first == object || entry.second.kind == Kind::Closed;
    });
  // Two updates with no test before them are a count, which keeps nobody out.
  if (const auto own = byObject_.find(object);
      !isAtTake && own != byObject_.end() && (step != Step::Update || own->second.wasTested))
    claimed_ = object;
  // Some may be waiting already.
  lastUses_.erase(&strands::currentFiber());
  lastUser_ = nullptr;
  for (const auto &[taken, take] : byObject_) mayBeTaken_.set(filterIndexOf(taken));
  for (const auto &[fiber, used] : lastUses_) meet(used.object);
}

void Takes::meet(Object object) {
  if (!mayBeTaken_[filterIndexOf(object)]) return;
  const auto found = byObject_.find(object);
  if (found == byObject_.end()) return;
  if (found->second.order > latestMet_.order) latestMet_ = found->second;
  if (object == claimed_) claimMet_ = found->second.point;
}

Point Takes::test() const {
  Point latest;
  for (const auto &[fiber, used] : lastUses_)
    if (byObject_.contains(used.object)) latest = std::max(latest, used.test);
  return latest;
}

/// A lock that another is at comes first. But one that spins on a ticket or a flag may be at something else.
Obstacles Takes::obstacles() const {
  Take awaited{.point = {}, .order = UINT64_MAX};
  for (const auto &[fiber, used] : lastUses_)
    if (const auto found = byObject_.find(used.object);
        found != byObject_.end() && found->second.kind == Kind::Open && found->second.order < awaited.order)
      awaited = found->second;
  return {awaited.point, latestMet_.point};
}

} // namespace spawnsan

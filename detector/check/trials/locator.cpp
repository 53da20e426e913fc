#include "detector/check/trials/locator.h"

#include "runtime/strands/polling.h"

namespace spawnsan {

using strands::Step;

Locator::Locator(Detector &detector, std::function<void()> pause)
    : detector_(detector), pause_(std::move(pause)),
      root_(share(Ancestry{.strand = {strands::rootStrand().id}, .parent = nullptr, .workBefore = work()})) {
  detector.addKeeper(*this);
  moments_.push_back({kFirstRecord, root_});
}

/// Without the spins, which a trial gets through quickly.
std::int64_t Locator::work() const {
  constexpr std::uint64_t kEffortOfPoll = 4;
  return static_cast<std::int64_t>(detector_.effort() - (kEffortOfPoll * strands::pollCounts.inVain));
}

/// A simd lane that had to become a strand has none of its own.
const Locator::Path &Locator::pathOf(const Strand *strand) const {
  for (; strand; strand = strand->parent)
    if (const auto found = paths_.find(strand); found != paths_.end()) return found->second;
  return root_;
}

void Locator::noteMoment(const Strand &strand) {
  const RecordId now = detector_.state().header.nextRecord;
  if (moments_.back().begin == now) moments_.pop_back();
  const Path &path = pathOf(&strand);
  moments_.push_back({now, path, ++time_, strand.steps, path->lastSpawn, path->lastWait});
  detector_.outdateRecords();
}

void Locator::began(Strand &strand) {
  const Path parent = pathOf(strand.parent);
  const auto fork = forksByChild_.extract(strand.id);
  paths_[&strand] = share(Ancestry{{strand.id, strand.mobility, strand.dealing},
                                   parent,
                                   parent->depth + 1,
                                   fork ? fork.mapped() : 0,
                                   work(),
                                   parent->lastSpawn,
                                   parent->lastWait});
  // A worker's own code goes on from one item to the next.
  if (std::exchange(lastEnded_.first, nullptr) == &strand) paths_[&strand]->hearsay = lastEnded_.second;
  noteMoment(strand);
}

void Locator::noteSpawn(const Strand &strand) {
  Ancestry &own = *pathOf(&strand);
  if (strand.mobility == Mobility::Child) own.lastSpawn = {{strand.id, strand.steps}, own.depth};
}

void Locator::reaches(Strand &strand, Step step, const volatile void *object) {
  pause_();
  if (step == Step::HarmlessSpawn) {
    noteSpawn(strand);
    moments_.back().harmlessSpawn = pathOf(&strand)->lastSpawn;
    return;
  }
  if (step == Step::Fork) {
    noteSpawn(strand);
    ++forks_;
    pathOf(&strand)->forks = strand.forks + 1;
    // The real threads of other fibers would not come along into a copy.
    if (!strands::hasCompany()) forksByChild_[strands::nextChildId()] = forks_;
  } else if (step == Step::Park) {
    pathOf(&strand)->lastSpawn = {{strand.id, strand.steps}, pathOf(&strand)->depth};
  } else if (step == Step::Wait) {
    const auto isolator = paths_.find(static_cast<const Strand *>(const_cast<const void *>(object)));
    Ancestry &own = *pathOf(&strand);
    own.lastWait = {
        {strand.id, strand.steps}, own.depth, isolator != paths_.end() ? isolator->second->depth : 0};
  } else {
    pathOf(&strand)->lastStep = lastSteps_[detector_.handOvers().worker()] = time_;
    writes_[object] = {strand.id, time_, step != Step::Relaxed,
                       std::exchange(lastRead_, {}) == decltype(lastRead_)(&strand, object),
                       pathOf(&strand)->lastHops};
  }
  ++strand.steps;
  noteMoment(strand);
  detector_.refreshRecords();
}

void Locator::reads(Strand &strand, const volatile void *object, bool acquires) {
  lastRead_ = {&strand, object};
  if (const auto found = writes_.find(object); found != writes_.end() && found->second.strand != strand.id)
    addHop(strand, strands::host::site(), found->second, acquires);
}

void Locator::noteRacingRead(Handle write, bool isAtomic) {
  const Moment &moment = momentOf(write);
  addHop(*strands::runningStrand, isAtomic ? strands::host::site() : 0,
         {moment.path->strand.id, moment.time, /*releases=*/false, /*isUpdate=*/false, moment.path->lastHops},
         /*acquires=*/false);
}

void Locator::addHop(const Strand &reader, std::uintptr_t site, const Write &write, bool acquires) {
  std::remove_const_t<Hops::element_type> hops{Hop{{{reader.id, reader.steps}, site},
                                                   write.time,
                                                   !acquires || !write.releases,
                                                   write.strand,
                                                   write.isUpdate}};
  if (write.before) std::copy_n(write.before->begin(), strands::kMostRelays, hops.begin() + 1);
  Ancestry &own = *pathOf(&reader);
  own.lastHops = share(hops);
  own.hearsay.add(own.lastHops);
}

void Locator::polled() {
  if (std::exchange(plainPolls_, strands::pollCounts.ofPlainFlags) == strands::pollCounts.ofPlainFlags)
    return;
  const StrandId strand = strands::runningStrand->id;
  if (plainPollers_.front().read.after.strand != strand)
    std::shift_right(plainPollers_.begin(), plainPollers_.end(), 1);
  plainPollers_.front() = {{{strand}}, time_, /*isWeak=*/true};
}

void Locator::ends(Strand &strand) {
  pause_();
  if (const auto own = paths_.extract(&strand)) {
    Ancestry &parent = *own.mapped()->parent;
    parent.lastStep = std::max(parent.lastStep, own.mapped()->lastStep);
    parent.hearsay.inherit(own.mapped()->hearsay);
    lastEnded_ = {strand.itemsEndIn ? &strand : nullptr, std::exchange(own.mapped()->hearsay, {})};
  }
}

void Locator::runs(Strand &strand) { noteMoment(strand); }

/// Each side is the outermost strand that can move and that does not hold the other access. The third holds
/// both.
std::array<const Locator::Ancestry *, 3> Locator::findSides(Whereabouts &where, const Ancestry *first,
                                                            const Ancestry *second) {
  std::array sides{first, second, first};
  for (const Ancestry *one = first, *other = second; one != other;) {
    if (one->depth >= other->depth) {
      if (one->strand.canMove()) where.firstSide = (sides[0] = one)->strand;
      one = one->parent.get();
    } else {
      if (other->strand.canMove()) where.secondSide = (sides[1] = other)->strand;
      other = other->parent.get();
    }
    sides[2] = one;
    if (one == other && one == first) where.firstSide.mobility = Mobility::Pinned;
    if (one == other && one == second) where.secondSide.mobility = Mobility::Pinned;
  }
  return sides;
}

const Locator::Moment &Locator::momentOf(Handle access) const {
  return *std::prev(std::ranges::upper_bound(moments_, recordOf(access), {}, &Moment::begin));
}

Whereabouts Locator::find(Handle first, Grounds grounds) const {
  const Moment &earlier = momentOf(first);
  const Moment &now = moments_.back();
  Whereabouts where{earlier.path->strand,
                    now.path->strand,
                    {earlier.path->strand.id, earlier.steps},
                    {now.path->strand.id, now.steps}};
  where.isOnOneWorker = grounds.isOnOneWorker;
  where.goesByWorker = grounds.dependsOnWorker;
  const auto [firstSide, secondSide, common] = findSides(where, earlier.path.get(), now.path.get());
  if (where.firstSide.canMove()) where.sharedForks = firstSide->sharedForks;
  where.doesFirstGoOn = std::max(firstSide->lastStep, earlier.path->lastStep) >= earlier.time;
  if (const auto last = lastSteps_.find(detector_.handOvers().workerOf(first)); last != lastSteps_.end())
    where.doesWorkerGoOn = last->second >= earlier.time && last->second > firstSide->lastStep;
  where.length = std::max<std::int64_t>(work() - firstSide->workBefore, 0);

  const auto within = [](const Ancestry *side, const Side &as, const Spawn &spawn) {
    return as.canMove() && spawn.depth >= side->depth ? spawn.point : Point();
  };
  where.steals = {within(firstSide, where.firstSide, earlier.lastSpawn),
                  within(firstSide, where.firstSide, earlier.harmlessSpawn),
                  within(secondSide, where.secondSide, now.path->lastSpawn)};
  if (const Wait &wait = earlier.lastWait;
      where.firstSide.canMove() && wait.depth >= firstSide->depth && wait.isolatedAt < firstSide->depth)
    where.wait = wait.point;

  std::vector<std::span<const Hop>> heard;
  for (const Ancestry *each = now.path.get(); each != common->parent.get(); each = each->parent.get())
    each->hearsay.collect(earlier.time, heard);
  chooseWeakPaths(where, heard, hopsSince(earlier.time, plainPollers_));

  // The second may take another course at any depth. The strands further out lie ever further apart.
  constexpr std::size_t kInnermost = 8;
  auto *enclosing = where.aroundSecond.begin();
  for (const Ancestry *each = now.path.get();
       where.secondSide.canMove() && each != secondSide->parent.get() &&
       enclosing != where.aroundSecond.end();
       each = each->parent.get())
    if (const std::size_t distance = now.path->depth - each->depth;
        each->strand.mobility >= Mobility::Task && (distance < kInnermost || std::has_single_bit(distance)))
      *enclosing++ = {each->strand.id, each->forks};

  std::vector<StrandId> nested;
  for (const Ancestry *each = earlier.path.get(); each != firstSide; each = each->parent.get()) {
    if (each->strand.mobility < Mobility::Task) continue;
    if (nested.empty()) where.innermostFirst = each->strand;
    nested.push_back(each->strand.id);
  }
  // Each needs a stack in the trial, so of a deep recursion only the two ends are taken.
  constexpr std::ptrdiff_t kHalf = std::tuple_size_v<strands::NestedStrands> / 2;
  if (nested.size() > where.withinFirst.size()) nested.erase(nested.begin() + kHalf, nested.end() - kHalf);
  std::ranges::copy(nested, where.withinFirst.begin());
  return where;
}

void Locator::forEachBoundary(const std::function<void(RecordId &)> &visit) {
  for (Moment &moment : moments_) visit(moment.begin);
}

/// Drops the moments that have no records left.
void Locator::afterCollection() {
  const auto kept =
      std::unique(moments_.rbegin(), moments_.rend(),
                  [](const Moment &one, const Moment &other) { return one.begin == other.begin; });
  moments_.erase(moments_.begin(), kept.base());
}

} // namespace spawnsan

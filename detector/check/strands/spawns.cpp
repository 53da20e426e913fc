#include "detector/check/strands/spawns.h"

#include "detector/check/checker.h"
#include "runtime/abi/check.h"
#include "runtime/strands/side_fiber.h"

namespace spawnsan {

using strands::detour;

namespace {

constexpr std::size_t kStackSize = std::size_t{128} << 20;

} // namespace

strands::Worker &Spawns::otherWorker() {
  static constinit std::array<strands::Worker *, 2> both{};
  strands::Worker &running = *strands::currentFiber().worker;
  if (!both[1]) {
    both = {&running, &strands::Worker::make(kStackSize)};
    both[1]->cilkNumber = 1;
  }
  return *both[running.cilkNumber == 0 ? 1 : 0];
}

Spawns::Spawns(Checker &checker) : checker_(checker), detector_(checker.detector) {}

void Spawns::promoteRest() {
  const std::span<SpBags::Level> levels = detector_.bags().levels();
  auto level = std::ranges::find(levels, nullptr, &SpBags::Level::promoted);
  for (; level != levels.end(); ++level) {
    auto *promoted = new Promoted;
    level->promoted = promoted;
    const RecordId end =
        level + 1 != levels.end() ? level[1].firstRecord : detector_.state().header.nextRecord;
    checker_.strands.promote(*level, end, promoted->children, promoted->child);
    if (level->childRecord != 0)
      promoted->child.parent = std::exchange(strands::runningStrand, &promoted->child);
  }
}

void Spawns::beginPromotedChild() {
  Strand &child = innermost().child;
  child.id = strands::takeChildId();
  strands::fork(child, {});
  detector_.beginChild();
}

void Spawns::endPromotedChild() {
  Promoted &level = innermost();
  strands::end(level.child, level.children);
  detector_.endChild();
  strands::goOn();
}

void Spawns::syncPromoted() {
  const std::unique_ptr<Promoted> level(&innermost());
  if (!level->asides.empty()) {
    // All that is parallel to the held child has run.
    if (detour.isHolding && detour.isHeldAfterAccess && level->asides.contains(detour.held))
      detour.observer->mustStop();
    strands::waitUntil({.key = level.get(), .what = "its children"},
                       [&] { return level->runningAsides == 0; });
    // The optimiser may have read the child's results before the sync.
    detour.observer->mustStop();
  }
  strands::join(level->children);
  detector_.sync();
}

void Spawns::leave(Token &into) {
  promoteAll();
  strands::pour(innermost().children, into);
  sync();
}

void Spawns::divertAll() {
  areDiverted_ = true;
  // Harmless spawns are heard of too from now on.
  __spawnsan_has_spawned = false;
  detector_.divertEverySpawn();
}

void Spawns::openDiverted(SyncRegion &region) {
  if (std::exchange(region.hasChildren, 1) != 0) return;
  promoteAll();
  detector_.open(&region);
  promoteAll();
}

void Spawns::runAside(SyncRegion &region, StrandId id, const std::function<void()> &statement) {
  openDiverted(region);
  Promoted &level = innermost();
  Strand &child = level.asides[id];
  ++level.runningAsides;
  std::function<void()> body = [this, &region, &level, statement] {
    checker_.views.beginAsStolen();
    detector_.open(&region);
    detector_.bags().levels().back().promoted = &level;
    statement();
    detector_.sync();
    --level.runningAsides;
    strands::wake(&level);
  };
  strands::Worker &worker = id == detour.moved ? otherWorker() : strands::workerToStayOn(id);
  const auto start = [](void *copied) { std::function (*static_cast<std::function<void()> *>(copied))(); };
  const bool hasEnded = strands::runAside(worker, kStackSize, Loan::AllLocks, start, &body);
  if (const auto locks = std::exchange(level.locksAfterStage, std::nullopt)) detector_.catchUpWith(*locks);
  if (!hasEnded) child.parent = nullptr;
  // A child that is left behind may be in the middle of using its worker's data.
  const bool isStolen = id == detour.held ? detour.movesContinuation : !hasEnded && detour.detaches(id);
  if (!isStolen) return;
  strands::moveTo(otherWorker());
  strands::goOn();
}

void Spawns::runStage(SyncRegion &region, Body body, void *arguments) {
  checker_.strands.prepareToFork(&region);
  if (!areDiverted_) return body(arguments);
  strands::joinEarlierItems();
  const StrandId id = strands::takeChildId();
  // An exception in the arguments may have left one behind.
  std::erase_if(reserved_, [&](const Reserved &each) { return each.region == &region; });
  reserved_.push_back({&region, id});
  if (id == detour.moved || detour.detaches(id))
    runAside(region, id, [=] { body(arguments); });
  else
    body(arguments);
}

void Spawns::runChild(Body body, void *arguments) {
  // A spawn that the compiler has proved harmless is a plain call.
  if (!detached_) return body(arguments);
  SyncRegion &region = *std::exchange(detached_, nullptr);
  const auto reserved = std::ranges::find(reserved_, &region, &Reserved::region);
  const bool hasStage = reserved != reserved_.end();
  if (!hasStage) strands::joinEarlierItems();
  const StrandId id = hasStage ? reserved->id : strands::takeChildId();
  if (hasStage) reserved_.erase(reserved);
  if (detour.isHolding && detour.onlySibling != 0 && id != detour.onlySibling &&
      innermost().asides.contains(detour.held))
    return;

  const bool isAside = id == detour.moved || detour.detaches(id);
  if (isAside && hasStage) innermost().locksAfterStage = detector_.lendLocks();
  const auto run = [this, id, isAside, body, arguments] {
    Promoted &level = innermost();
    Strand &child = isAside ? level.asides.at(id) : level.child;
    child.id = id;
    child.mobility = Mobility::Child;
    strands::fork(child, {});
    detector_.beginChild();
    body(arguments);
    if (checker_.views.any()) checker_.views.endChild();
    strands::end(child, level.children);
    detector_.endChild();
    if (!isAside) strands::goOn();
  };
  isAside && !hasStage ? runAside(region, id, run) : run();
}

} // namespace spawnsan

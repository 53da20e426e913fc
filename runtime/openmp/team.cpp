#include "runtime/openmp/team.h"

#include "runtime/abi/strands.h"
#include "runtime/openmp/moved_piece.h"
#include "runtime/openmp/team_sizes.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace spawnsan::openmp {
namespace {

constinit std::atomic<std::uint64_t> tasksMade = 0;

} // namespace

constinit TeamSizes teamSizes;
constinit thread_local Task *taskOfThread = nullptr;

Task::Task(Member &runner, Task *parent, const Settings &inherited)
    : member(runner), creator(parent), identity(tasksMade.load(std::memory_order_relaxed) + 1),
      settings(inherited) {
  tasksMade.store(identity, std::memory_order_relaxed);
}

Task &startInitialTask() {
  if (host::isFollowed()) strands::currentFiber();
  Task &task = (new Team(nullptr, 1))->primary().task;
  setRunningTask(&task);
  return task;
}

Member &memberAtTeamConstruct() {
  Task &task = currentTask();
  if (!task.member.canMeetTeam() && task.member.team.isParallel())
    host::cannotRun("an OpenMP barrier or worksharing construct inside a task or another such construct");
  return task.member;
}

void revealMember() { __spawnsan_worker_is_distinct = true; }

bool Member::canMeetTeam() const { return runningTask() == &task && openWork == 0; }

StrandId Member::takeConstructId() { return strands::mix(team.id(), constructs++); }

void Member::beginWork(const Work &work) {
  ++openWork;
  if (!team.hasMemberStrands()) return;
  // What every member does alike precedes any piece. What this one did by its number precedes only its own.
  if (worker->isDistinct()) strands::next(task.strand, earlierCode);

  const bool isInSeries = work.isFollowed || team.series.contains(work.series);
  share.begin(task, {.construct = work.id,
                     .dealing = {team.id(), work.shape, 0, number, team.size()},
                     .group = &team.phase.ended,
                     .label = strands::events().construct(),
                     // These can be joined before a piece of this construct is.
                     .mayBeOvertaken = task.ownScope.hasChildren() || task.ownScope.openGroups() != 0,
                     .series = isInSeries ? &team.series[work.series] : nullptr,
                     .isFollowed = work.isFollowed,
                     .crossesPieces = work.crossesPieces,
                     .loneSize = work.loneSize});
}

void Member::beginPieces(std::uint64_t first, std::uint64_t count) {
  if (team.hasMemberStrands()) share.beginPieces(first, count);
}

void Member::endWork() {
  --openWork;
  if (!team.hasMemberStrands()) return;
  endPieceOf(*this);
  share.end();
  if (task.strand.mobility == Mobility::Pinned) strands::join(earlierCode);
  strands::goOn();
}

Team::Team(Task *creator, unsigned size, Kind kind) : creator_(creator), size_(size), kind_(kind) {
  Settings settings = creator ? creator->settings : environment().settings;
  if (creator) {
    const Team &outer = creator->member.team;
    level_ = isLeague() ? 0 : outer.level_ + 1;
    activeLevel_ = isLeague() ? 0 : outer.activeLevel_ + (size > 1 ? 1 : 0);
    if (const auto &threads = environment().threadsByLevel;
        level_ != 0 && std::cmp_less(level_, threads.size()))
      settings.threads = std::max(threads[level_], 1U);
  }
  phase.ended.isJoinedLast = true;
  for (unsigned number = 0; number < size; ++number)
    members_.emplace_back(*this, number, creator, settings)
        .task.ownScope.begin(phase, /*isBelowWaiter=*/false);
}

void Team::run(std::function<void()> body) {
  body_ = std::move(body);
  if (!isParallel()) return runOn(primary());

  host::prepareToFork(this);
  creator_->member.loop.hasMadeTeam = true;
  if (!isLeague()) teamSizes = {std::min(teamSizes.least, size_), std::max(teamSizes.most, size_)};
  strands::Worker &lender = *strands::currentFiber().worker;
  primary().worker = &lender;
  hasMemberStrands() ? runOnAll() : runOneBlock();
}

void Team::runOn(Member &member) {
  setRunningTask(&member.task);
  body_();
  barrier(member);
  setRunningTask(creator_);
}

/// A trial may give the other members a task.
void Team::runOneBlock() {
  strands::Worker &lender = *primary().worker;
  const auto helpers = std::ranges::subrange(members_.begin() + 1, members_.end());
  for (Member &member : helpers) member.worker = &lender.borrowHelper(environment().stackSize);
  for (Member &member : members_) member.state = Member::State::AtBarrier;
  Member &runner = kind_ == Kind::OneSingle ? members_.back() : primary();
  runner.state = Member::State::Running;
  strands::events().setLocksAside(Loan::NewTeam);
  strands::moveTo(*runner.worker);
  runOn(runner);
  strands::moveTo(lender);
  strands::events().takeLocksBack();
  for (const Member &member : helpers) member.worker->giveBack();
}

void Team::runOnAll() {
  strands::joinEarlierItems();
  id_ = strands::takeChildId();
  construct_ = strands::events().construct();
  running_ = size_;
  host::beginObject(combiningLocks);
  strands::Worker &lender = *primary().worker;
  const auto rest = std::ranges::subrange(members_.begin() + runAllButLastWave(lender), members_.end());
  for (Member &member : rest) member.worker = &lender.borrowHelper(environment().stackSize);
  // Each goes to the front of the queue.
  std::for_each(members_.rbegin(), std::reverse_iterator(rest.begin()), start);

  strands::events().setLocksAside(Loan::NewTeam);
  runBody(primary());
  while (!isOver_) strands::block({.key = &isOver_, .what = "the rest of its OpenMP team"});
  strands::events().takeLocksBack();
  for (const Member &member : rest) member.worker->giveBack();
  setRunningTask(creator_);
  strands::goOn();
}

void Team::start(Member &member) {
  member.fiber.worker = member.worker;
  member.fiber.stack = member.worker->stack;
  member.fiber.argument = &member;
  member.fiber.body = [](void *own) {
    static_cast<Member *>(own)->team.runBody(*static_cast<Member *>(own));
  };
  strands::start(member.fiber, Loan::NewTeam);
}

/// The teams of a league cannot wait for each other, so a few workers serve them all. Returns the first
/// member that is left, apart from the primary.
unsigned Team::runAllButLastWave(strands::Worker &lender) {
  constexpr unsigned kWave = 15;
  unsigned first = 1;
  for (; isLeague() && size_ - first > kWave; first += kWave) {
    for (unsigned number = first; number < first + kWave; ++number) {
      Member &member = members_[number];
      member.worker = &lender.borrowHelper(environment().stackSize);
      start(member);
      strands::waitUntil({.key = &member, .what = "a team of its OpenMP league"},
                         [&] { return member.state == Member::State::Finished; });
      member.fiber.state.reset();
    }
    for (unsigned number = first; number < first + kWave; ++number) members_[number].worker->giveBack();
  }
  return first;
}

void Team::runBody(Member &member) {
  setRunningTask(&member.task);
  member.task.strand.frames = strands::events().frames(/*isNext=*/true);
  beginPhase(member);
  body_();
  if (arrive(member, Member::State::Finished)) strands::wake(this);
}

void Team::beginPhase(Member &member) {
  Strand &strand = member.task.strand;
  strand.id = strands::mix(strands::mix(~id_, barriersPassed_), member.number);
  strand.mobility = Mobility::Pinned;
  strand.dealing = {.team = id_, .member = member.number};
  strand.itemsEndIn = &member.earlierCode;
  strand.drawnSites = 0;
  const bool isFirst = barriersPassed_ == 0;
  strands::fork(strand, {.migrates = isFirst, .isCounted = isFirst, .construct = construct_});
}

void Team::barrier(Member &member) {
  if (!hasMemberStrands()) {
    member.task.ownScope.giveAllTo(phase);
    phase.await("the tasks of its OpenMP team");
    workCancellation = {};
    wasCancelled_ = cancellation.isActive;
    return;
  }
  const std::uint64_t passed = barriersPassed_;
  if (arrive(member, Member::State::AtBarrier)) strands::wakeAndQueue(this);
  while (barriersPassed_ == passed) strands::block({.key = this, .what = "the rest of its OpenMP team"});
  beginPhase(member);
}

/// Returns whether the member was the last, and has opened the barrier.
bool Team::arrive(Member &member, Member::State state) {
  member.task.ownScope.giveAllTo(phase);
  strands::pour(member.earlierCode, phase.ended);
  member.orderedLoops = member.doacrossLoops = 0;
  strands::end(member.task.strand, phase.ended);
  member.state = state;
  strands::wake(&member);
  if (--running_ != 0) return false;

  for (auto &[shape, each] : series)
    for (auto &[number, piece] : each.pieces)
      if (piece.scope) piece.scope->end();
  series.clear();
  workCancellation = {};
  wasCancelled_ = cancellation.isActive;
  orderedLoops.clear();
  doacrossLoops.clear();
  if (!wasCancelled_ &&
      std::ranges::any_of(members_, [&](const Member &other) { return other.state != state; }))
    host::cannotCheck("an OpenMP barrier that only some members of the team reach");
  phase.await("the tasks of its OpenMP team");
  ++barriersPassed_;
  for (Member &other : members_) {
    strands::events().passOnTo(other.worker->index);
    if (other.state != Member::State::AtBarrier) continue;
    other.state = Member::State::Running;
    ++running_;
  }
  isOver_ = running_ == 0;
  if (isOver_) strands::wake(&isOver_);
  return true;
}

} // namespace spawnsan::openmp

#include "runtime/openmp/team.h"

#include "runtime/abi/strands.h"
#include "runtime/openmp/moved_piece.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace spawnsan::openmp {
namespace {

constinit std::atomic<std::uint64_t> tasksMade = 0;
/// For a thread that has no fibers.
constinit thread_local Task *taskOfThread = nullptr;

} // namespace

Task::Task(Member &runner, Task *parent, const Settings &inherited)
    : member(runner), creator(parent), identity(tasksMade.load(std::memory_order_relaxed) + 1),
      settings(inherited) {
  tasksMade.store(identity, std::memory_order_relaxed);
}

Task *runningTask() {
  return strands::runningFiber ? static_cast<Task *>(strands::runningFiber->task) : taskOfThread;
}

void setRunningTask(Task *task) {
  if (strands::runningFiber)
    strands::runningFiber->task = task;
  else
    taskOfThread = task;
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

void Member::beginWork(StrandId construct, std::uint64_t lane) {
  ++openWork;
  if (!team.isParallel()) return;
  // What every member does alike precedes any piece. What this one did by its number precedes only its own.
  if (worker->isDistinct()) strands::next(task.strand, earlierCode);

  // All of these can be joined, or followed, before a piece of this construct is.
  const bool mayBeOvertaken =
      task.ownScope.hasChildren() || task.ownScope.openGroups() != 0 || !lanes.empty();
  Token &group = lane != 0 ? lanes[lane] : team.phase.ended;
  followsLane = lane != 0 && group.state;
  if (followsLane) {
    laneStrand.id = strands::mix(construct, number);
    strands::fork(laneStrand, {});
    strands::acquire(group);
  }
  share.begin(task, {.construct = construct,
                     .dealing = {team.id(), lane != 0 ? lane : construct, 0, number},
                     .group = &group,
                     .label = strands::events().construct(),
                     .mayBeOvertaken = mayBeOvertaken,
                     .isJoinedAlone = lane != 0});
}

void Member::beginPieces(std::uint64_t first, std::uint64_t count) {
  if (team.isParallel()) share.beginPieces(first, count);
}

void Member::endWork() {
  --openWork;
  if (!team.isParallel()) return;
  endPieceOf(*this);
  share.end();
  if (followsLane) strands::end(laneStrand, team.phase.ended);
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
  if (!isParallel()) {
    setRunningTask(&primary().task);
    body_();
    setRunningTask(creator_);
    return;
  }

  host::prepareToFork(this);
  strands::joinEarlierItems();
  id_ = strands::takeChildId();
  construct_ = strands::events().construct();
  running_ = size_;
  host::beginObject({&combiningLock, 1});
  strands::Worker &lender = *strands::currentFiber().worker;
  for (Member &member : members_)
    member.worker = member.number == 0 ? &lender : &lender.borrowHelper(environment().stackSize);
  // Each goes to the front of the queue.
  for (auto member = members_.rbegin(); member->number != 0; ++member) {
    member->fiber.worker = member->worker;
    member->fiber.stack = member->worker->stack;
    member->fiber.argument = &*member;
    member->fiber.body = [](void *own) {
      static_cast<Member *>(own)->team.runBody(*static_cast<Member *>(own));
    };
    strands::start(member->fiber, Loan::NewTeam);
  }

  strands::events().setLocksAside(Loan::NewTeam);
  runBody(primary());
  while (!isOver_) strands::block({.key = &isOver_, .what = "the rest of its OpenMP team"});
  strands::events().takeLocksBack();
  for (const Member &member : members_)
    if (member.number != 0) member.worker->giveBack();
  setRunningTask(creator_);
  strands::goOn();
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
  if (!isParallel()) return;
  const std::uint64_t passed = barriersPassed_;
  if (arrive(member, Member::State::AtBarrier)) strands::wakeAndQueue(this);
  while (barriersPassed_ == passed) strands::block({.key = this, .what = "the rest of its OpenMP team"});
  beginPhase(member);
}

/// Returns whether the member was the last, and has opened the barrier.
bool Team::arrive(Member &member, Member::State state) {
  member.task.ownScope.giveAllTo(phase);
  strands::pour(member.earlierCode, phase.ended);
  for (auto &[lane, pieces] : member.lanes) strands::pour(pieces, phase.ended);
  member.lanes.clear();
  member.singles = member.orderedLoops = member.doacrossLoops = 0;
  strands::end(member.task.strand, phase.ended);
  member.state = state;
  strands::wake(&member);
  if (--running_ != 0) return false;

  orderedLoops.clear();
  doacrossLoops.clear();
  if (std::ranges::any_of(members_, [&](const Member &other) { return other.state != state; }))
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

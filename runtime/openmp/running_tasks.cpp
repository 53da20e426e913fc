#include "runtime/openmp/running_tasks.h"

#include "runtime/abi/openmp.h"
#include "runtime/openmp/task_groups.h"
#include "runtime/strands/side_fiber.h"

#include <algorithm>

namespace spawnsan::openmp {

using strands::detour;

namespace {

/// A fiber costs a stack, and recursive tasks would need one for each level.
constexpr unsigned kMostFiberDepth = 3;

Task &makeTask(TaskBlock &block, Member &runner) {
  Task &creator = currentTask();
  Task &task = block.task.emplace(runner, &creator, creator.settings);
  task.isFinal = creator.isFinal || block.has(TaskDescriptor::kFinal);
  task.reductions = creator.reductions;
  task.group = creator.group;
  task.fiberDepth = creator.fiberDepth;
  task.ownScope.beginIn(*creator.scope);
  creator.hasMadeTasks = true;
  return task;
}

void runBody(TaskBlock &block) {
  block.hasAnotherPart = true;
  runRemainingParts(block);
}

void endTask(TaskBlock &block) {
  Task &task = *block.task;
  if (task.hasMadeTasks && !block.has(kUncheckedDataFlag)) host::endObject(block.data());
  if (!task.copies.empty()) giveBackCopies(task);
  task.ownScope.end();
}

/// A deferred task, as its creator leaves it.
struct Launch {
  TaskBlock &block;
  StrandId loop;
  Chunk iterations;
  std::uint64_t loneSize;
  DependenceTable::Placement placement{};
  ForkTraits traits{};
  Member *hired = nullptr;

  void place(Scope &scope, std::span<const Dependence> dependences);
  [[nodiscard]] bool isReady() const;
  void execute() const;
  void runIterations() const;
};

void Launch::place(Scope &scope, std::span<const Dependence> dependences) {
  std::shared_ptr<Dependents> &dependents = scope.dependents();
  if (!dependents) dependents = std::make_shared<Dependents>();
  placement = dependents->table.add(dependences);
  for (const char *mutex : placement.newMutexes) host::beginObject({mutex, 1});
  block.completion->dependents = dependents;
  block.completion->number = dependents->siblings.size();
  dependents->siblings.emplace_back();
}

bool Launch::isReady() const {
  const auto isComplete = [&](SiblingNumber number) {
    return block.completion->dependents->siblings[number].isComplete;
  };
  return std::ranges::all_of(placement.predecessors, isComplete) &&
         std::ranges::none_of(placement.mutexes, [](const char *mutex) { return *mutex != 0; });
}

/// Any two of them could have been in different tasks.
void Launch::runIterations() const {
  Token ended;
  Share share;
  share.begin(*block.task, {.construct = loop,
                            .dealing = block.task->strand.dealing,
                            .mobility = Mobility::Task,
                            .group = &ended,
                            .isJoinedAlone = true,
                            .loneSize = loneSize});
  share.beginPieces(iterations.first, iterations.count);
  block.descriptor()->routine(0, block.descriptor());
  share.end();
  strands::join(ended);
  runRemainingParts(block);
}

void Launch::execute() const {
  Task &task = *block.task;
  Completion &completion = *block.completion;
  setRunningTask(&task);
  strands::fork(task.strand, traits);
  if (completion.dependents) completion.dependents->await(placement.predecessors);
  for (const char *mutex : placement.mutexes) strands::reach(strands::Step::Take, mutex);
  if (!placement.mutexes.empty())
    strands::waitUntil({.key = completion.dependents.get(), .what = "a mutexinoutset task"},
                       [&] { return isReady(); });
  for (char *mutex : placement.mutexes) {
    *mutex = 1;
    host::locked(mutex, strands::LockKind::Named);
  }

  iterations.count > 1 ? runIterations() : runBody(block);

  for (char *mutex : placement.mutexes) {
    strands::reach(strands::Step::Give, mutex);
    host::unlocked(mutex, strands::LockKind::Named, /*isTiedToThread=*/false);
    *mutex = 0;
    strands::wake(completion.dependents.get());
  }
  endTask(block);
  completion.endBody(task.strand);
  if (completion.isComplete() && block.isDetached()) delete &completion;
  block.discard();
  if (hired) hired->isHired = false;
}

/// A member takes a task from another only at a barrier.
Member &awaitIdleNeighbour(Member &member) {
  Member &neighbour = member.team.neighbourOf(member.number + detour.distance - 1);
  strands::waitUntil({.key = &neighbour, .what = "a neighbour", .patience = strands::Patience::Brief},
                     [&] { return neighbour.state != Member::State::Running; });
  return neighbour;
}

/// Null unless the director detaches the next task, and a member has nothing else to do.
Member *hireForNext(Member &creator) {
  if (!strands::director || !strands::director->detachesNext()) return nullptr;
  awaitIdleNeighbour(creator);
  for (unsigned step = 0; step + 1 < creator.team.size(); ++step)
    if (Member &other = creator.team.neighbourOf(creator.number + step);
        other.state != Member::State::Running && !std::exchange(other.isHired, true))
      return &other;
  return nullptr;
}

strands::Worker &otherWorkerFor(const Task &task) {
  return task.member.team.isParallel() ? *task.member.worker : strands::Worker::make(environment().stackSize);
}

bool mayNeedFiber(const TaskBlock &block, const Task &creator) {
  return block.has(kMayWaitFlag) && creator.fiberDepth < kMostFiberDepth;
}

void defer(TaskBlock &block, const TaskTerms &terms) {
  Task &creator = currentTask();
  const bool isAlone = !creator.member.team.isParallel();
  prepareToDefer(creator);
  strands::joinEarlierItems();
  const StrandId id =
      terms.iterations.count == 1 ? terms.loop + terms.iterations.first : strands::takeChildId();
  Member *hired = isAlone ? nullptr : hireForNext(creator.member);
  Member &runner = hired ? *hired : creator.member;
  const bool isMoved = id == detour.moved || hired;
  Task &task = makeTask(block, id == detour.moved && !isAlone ? awaitIdleNeighbour(runner) : runner);
  task.strand.id = id;
  task.strand.mobility = Mobility::Task;
  task.strand.dealing.members = creator.member.team.size();
  task.strand.frames = nullptr;

  Launch launch{.block = block,
                .loop = terms.loop,
                .iterations = terms.iterations,
                .loneSize = terms.loneSize,
                .hired = hired};
  if (!terms.dependences.empty()) launch.place(*creator.scope, terms.dependences);
  launch.traits = {.mayBeOvertaken = creator.scope->addChild(*block.completion, block.has(kAwaitedFlag)),
                   .migrates = true,
                   .isCounted = terms.iterations.count <= 1,
                   .construct = terms.construct ? terms.construct : strands::events().construct()};
  if (block.isDetached()) block.completion->outliveCreator();

  const Loan loan = block.has(kSharesLocksFlag) ? Loan::AllLocks : Loan::TeamLocks;
  if (isMoved || detour.detaches(id) || !launch.isReady() || mayNeedFiber(block, creator)) {
    ++task.fiberDepth;
    strands::Worker &worker = isMoved ? otherWorkerFor(task) : strands::workerToStayOn(id);
    const auto body = [](void *copied) { Launch(std::move(*static_cast<Launch *>(copied))).execute(); };
    if (strands::runAside(worker, environment().stackSize, loan, body, &launch)) return;
    task.strand.parent = nullptr;
    block.completion->outliveCreator();
  } else {
    strands::events().setLocksAside(loan);
    launch.execute();
    Events &events = strands::events();
    events.takeLocksBack();
    setRunningTask(&creator);
    events.goOn();
  }
}

/// Even beside a team of one, libomp runs a target task on another thread, and leaves a task that is not
/// ready. One that follows such a task may not be.
bool mustDefer(const TaskBlock &block, const TaskTerms &terms) {
  const Task &creator = currentTask();
  if (creator.isFinal || !host::isFollowed()) return false;
  const auto &dependents = creator.scope->dependents();
  return block.isTarget || block.isDetached() ||
         (dependents && !dependents->table.predecessorsOf(terms.dependences).empty());
}

} // namespace

/// A member's own code is left out, since a barrier or shared work may come before its wait.
bool runAsStrictChild(TaskBlock &block, const void *frame) {
  Task &creator = currentTask();
  Scope &scope = *creator.scope;
  if (!block.has(kStrictFlag) || block.isDetached() || mayNeedFiber(block, creator) || !canDefer(creator) ||
      (&scope == &creator.member.task.ownScope && creator.member.team.hasMemberStrands()) || detour.isCopy ||
      !scope.beginStrictChild(frame))
    return false;
  setRunningTask(&makeTask(block, creator.member));
  runBody(block);
  endTask(block);
  scope.endStrictChild();
  setRunningTask(&creator);
  block.discard();
  return true;
}

void run(TaskBlock &block, const TaskTerms &terms) {
  Task &creator = currentTask();
  if (terms.mayDefer && (canDefer(creator) || mustDefer(block, terms))) return defer(block, terms);
  if (!creator.creator) {
    // One thread has them all, whatever the schedule, so the run has checked all that there is to check.
    host::prepareToFork(&terms);
    host::note("an OpenMP task ran in series, since it was made outside every parallel region");
  }
  if (const auto &dependents = creator.scope->dependents())
    dependents->await(dependents->table.predecessorsOf(terms.dependences));
  beginUndeferred(block);
  runBody(block);
  endUndeferred(block);
}

void beginUndeferred(TaskBlock &block) {
  if (block.isDetached()) {
    currentTask().scope->addChild(*block.completion, /*isAwaited=*/false);
    block.completion->outliveCreator();
  }
  setRunningTask(&makeTask(block, currentMember()));
}

void endUndeferred(TaskBlock &block) {
  endTask(block);
  setRunningTask(block.task->creator);
  if (block.isDetached()) {
    block.completion->endPart();
    if (block.completion->isComplete()) delete block.completion;
  }
  block.discard();
}

void destroyPrivates(TaskBlock &block) {
  if (block.has(TaskDescriptor::kHasDestructors)) block.descriptor()->destructors(0, block.descriptor());
}

void runRemainingParts(TaskBlock &block) {
  while (std::exchange(block.hasAnotherPart, false)) block.descriptor()->routine(0, block.descriptor());
  destroyPrivates(block);
}

} // namespace spawnsan::openmp

#include "detector/witness/run.h"

#include "detector/report/files.h"
#include "detector/witness/schedule_file.h"
#include "runtime/scheduler/failure.h"
#include "runtime/scheduler/worker.h"

#include <unistd.h>
#include <utility>

namespace spawnsan::witness {
using scheduler::Worker;

namespace {

/// In a parallel run no two strands would have one thread at once, so using it is like holding a lock.
constexpr char kThreadLock = 0;

} // namespace

void Run::beginChild(const RegionPair *region) {
  leaveThread();
  task_ = Task::spawn(task_, region);
  if (!std::exchange(trace_.hasSpawned, true)) saveTrace();
  betweenSteps();
}

void Run::endChild() {
  endStrand();
  locks_.forgetOwner(*task_);
  task_->end();
  task_ = std::shared_ptr(task_->parent());
}

void Run::endStrand() {
  leaveThread();
  betweenSteps();
}

void Run::lock(const void *lock, bool isShared, bool waits) {
  betweenSteps();
  if (waits)
    acquire(lock, isShared);
  else
    locks_.take(*task_, lock, isShared);
}

void Run::useThread() {
  if (!locks_.isHeldBy(*task_, &kThreadLock)) acquire(&kThreadLock, /*isShared=*/false);
}

void Run::leaveThread() {
  if (locks_.isHeldBy(*task_, &kThreadLock)) locks_.release(*task_, &kThreadLock);
}

void Run::acquire(const void *lock, bool isShared) {
  const auto isFree = [&, task = task_.get()] { return locks_.isFreeFor(*task, lock, isShared); };
  if (!isFree() && !yield(isFree)) scheduler::fail("there are not enough stacks to follow this schedule");
  locks_.take(*task_, lock, isShared);
}

bool Run::stealAll() {
  Worker &worker = Worker::current();
  // The deque has an entry for each of the innermost tasks.
  std::vector<std::shared_ptr<Task>> parents;
  for (const Task *task = task_.get(); std::ssize(parents) < worker.deque.tail - worker.deque.head;
       task = task->parent().get())
    parents.push_back(task->parent());
  for (; !parents.empty(); parents.pop_back()) {
    scheduler::Fiber *fiber = scheduler::fiberPool().take();
    if (!fiber) return false;
    strands_.insert(std::next(running_), {separateContinuation(worker.deque.stealFromSelf(), worker, *fiber),
                                          parents.back(), errno});
  }
  return true;
}

bool Run::yield(std::function<bool()> isReady) {
  if (!stealAll()) return false;
  *running_ = {scheduler::Strand{}, task_, errno, std::move(isReady)};
  suspend(Worker::current(), *running_->strand);
  return true;
}

bool Run::isEarlierStrandReady() const {
  return std::any_of(strands_.begin(), std::list<Waiting>::const_iterator(running_),
                     std::mem_fn(&Waiting::isReady));
}

scheduler::Strand Run::resumeNext() {
  if (!running_->strand) strands_.erase(running_);
  std::vector<std::list<Waiting>::iterator> ready;
  do {
    for (auto waiting = strands_.begin(); waiting != strands_.end(); ++waiting)
      if (waiting->isReady()) ready.push_back(waiting);
  } while (ready.empty() && (unblock() || locks_.forgetLock(&kThreadLock)));
  if (ready.empty()) {
    trace_.isDeadlocked = true;
    saveTrace();
    report::writeAll(STDERR_FILENO, "SpawnSan: deadlock: every strand waits for a lock or at a sync\n");
    std::abort();
  }
  running_ = ready[choose(ready.size())];
  const Waiting chosen = std::exchange(*running_, {});
  task_ = chosen.task;
  errno = chosen.error;
  return *chosen.strand;
}

void Run::reportTo(channel::Outbox &outbox) {
  outbox_ = &outbox;
  saveTrace();
}

// The process may crash or be killed at any moment, so each record is the whole trace so far.
void Run::saveTrace() {
  if (!outbox_) return;
  const int programsError = errno;
  if (std::exchange(writingProcess_, getpid()) != getpid()) writer_ = outbox_->addWriter();
  outbox_->send(writer_, encodeTrace(trace_));
  errno = programsError;
}

} // namespace spawnsan::witness

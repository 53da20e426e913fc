// A run in which one thread takes turns between strands. It is serial unless a subclass makes a strand yield.
#pragma once

#include "detector/process/channel/outbox.h"
#include "detector/witness/lock_table.h"
#include "runtime/scheduler/strand.h"

#include <functional>
#include <list>

namespace spawnsan::witness {

class Run {
public:
  Run() = default;
  Run(const Run &) = delete;
  Run &operator=(const Run &) = delete;
  virtual ~Run() = default;

  [[nodiscard]] const std::shared_ptr<Task> &task() const { return task_; }

  virtual void step(const Step & /*step*/) {}
  virtual void birth(const void * /*address*/, std::size_t /*size*/) {}
  virtual void enter(const char * /*function*/) {}
  virtual void exit() {}

  void beginChild(const RegionPair *region);
  void endChild();
  /// The running strand is about to spawn, sync or end, after which it could be on another worker.
  void endStrand();
  void lock(const void *lock, bool isShared, bool waits);
  void unlock(const void *lock) { locks_.release(*task_, lock); }
  void useThread();

  /// For the scheduler, once the running strand has yielded or stopped for good.
  scheduler::Strand resumeNext();

  /// From here on, the trace goes to the spawnsan command.
  void reportTo(channel::Outbox &outbox);
  void saveTrace();

protected:
  /// The steps that the running strand has begun are over, and it does not hold up a switch.
  virtual void betweenSteps() {}
  /// One of `count` strands that can run, in serial order.
  virtual std::size_t choose(std::size_t /*count*/) { return 0; }
  /// No strand can run. Returns whether that may have changed.
  virtual bool unblock() { return false; }

  /// Steals every waiting continuation, and lets `choose` pick a strand. This one is left out while `isReady`
  /// says no. Returns false, at once, if there are not enough stacks.
  bool yield(std::function<bool()> isReady = {});
  [[nodiscard]] bool isEarlierStrandReady() const;
  [[nodiscard]] std::size_t strandCount() const { return strands_.size(); }
  Trace &trace() { return trace_; }

private:
  struct Waiting {
    std::optional<scheduler::Strand> strand; ///< Empty while it runs.
    std::shared_ptr<Task> task;
    int error = 0;
    std::function<bool()> condition{};

    [[nodiscard]] bool isReady() const { return !condition || condition(); }
  };

  bool stealAll();
  void leaveThread();
  void acquire(const void *lock, bool isShared);

  std::shared_ptr<Task> task_ = std::make_shared<Task>();
  std::list<Waiting> strands_{1}; ///< In serial order.
  std::list<Waiting>::iterator running_ = strands_.begin();
  LockTable locks_;
  Trace trace_;
  channel::Outbox *outbox_ = nullptr;
  channel::Outbox::Writer writer_ = 0;
  pid_t writingProcess_ = 0; ///< A forked process has a trace of its own.
};

} // namespace spawnsan::witness

// A thread of the program is a strand on a worker of its own. It runs first, until it ends or waits.
#pragma once

#include "runtime/strands/fiber.h"
#include "runtime/threads/deadlines.h"

#include <functional>
#include <pthread.h>

namespace spawnsan::threads {

class Thread {
public:
  /// `handle` is set before `routine` runs.
  static void start(pthread_t &handle, std::size_t stackSize, bool isDetached,
                    std::function<void *()> routine);
  /// Null for the first thread, for a helper of a team, and for a thread that is not scheduled here.
  static Thread *find(pthread_t handle);

  /// Returns false if the deadline came first. Otherwise this object is gone.
  bool join(void **result, Deadline deadline);
  void detach();

  [[nodiscard]] bool hasEnded() const { return hasEnded_; }
  [[nodiscard]] bool isDetached() const { return isDetached_; }
  [[nodiscard]] const strands::Fiber &fiber() const { return fiber_; }

  void *result = nullptr;

private:
  static void reapDetached();
  static std::vector<strands::Worker *> *sparesOfRunningStrand();
  void run();

  std::function<void *()> routine_;
  strands::Fiber fiber_;
  Strand strand_;
  Token earlierItems_;
  Token ended_;
  std::vector<strands::Worker *> spares_; ///< Of the threads that this one has joined.
  bool isDetached_ = false;
  bool hasEnded_ = false;
};

/// While there are threads, the first thread's own code is this strand, so that it too can be cut into items.
const Strand &firstThreadsStrand();

/// Returns when the first thread is the only one left.
void awaitOtherThreads();
/// For the end of the process, when no more of the program's code will run on this thread.
void finishThreads();
/// Whether a thread has not ended, and could go on without the help of another or of input.
bool canAThreadGoOn();

} // namespace spawnsan::threads

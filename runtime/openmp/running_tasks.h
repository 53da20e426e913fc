// Runs explicit tasks. One starts as soon as it is made, and its creator goes on when it has ended. But one
// that may have to wait gets a fiber of its own, so that its creator can go on first if nothing else can.
#pragma once

#include "runtime/openmp/task_block.h"

namespace spawnsan::openmp {

/// A team of one runs most tasks where they are made, as libomp does: see run().
inline bool canDefer(const Task &creator) { return !creator.isFinal && creator.member.team.isParallel(); }

/// Before the id of a task or a taskloop is taken.
inline void prepareToDefer(const Task &creator) {
  if (!creator.member.team.hasMemberStrands()) host::prepareToFork(__builtin_frame_address(0));
}

struct TaskTerms {
  bool mayDefer = true;
  std::span<const Dependence> dependences{};
  // For a part of a taskloop:
  StrandId loop = 0;
  Chunk iterations{};
  void *construct = nullptr;
  std::uint64_t loneSize = 0; ///< As in Share::Terms.
};

void run(TaskBlock &block, const TaskTerms &terms);
/// Does the same more quickly for a task without dependences, or returns false. `frame` is its creator's.
bool runAsStrictChild(TaskBlock &block, const void *frame);

/// Around a task that its creator calls by itself.
void beginUndeferred(TaskBlock &block);
void endUndeferred(TaskBlock &block);

/// Also destroys its private variables.
void runRemainingParts(TaskBlock &block);
void destroyPrivates(TaskBlock &block);

} // namespace spawnsan::openmp

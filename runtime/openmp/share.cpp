#include "runtime/openmp/share.h"

#include "runtime/openmp/team.h"

namespace spawnsan::openmp {

void Share::begin(Task &task, const Terms &terms) {
  task_ = &task;
  terms_ = terms;
  scope_.beginIn(task.ownScope);
  if (terms.isJoinedAlone) scope_.expectWaiter();
  task.share = this;
  task.scope = &scope_;
}

void Share::beginPieces(std::uint64_t first, std::uint64_t count) {
  endPiece();
  left_ = count;
  piece_.id = terms_.construct + first;
  piece_.mobility = terms_.mobility;
  piece_.dealing = terms_.dealing;
  piece_.dealing.number = first;
  // A task's first piece starts before the call of its body.
  piece_.frames = strands::events().frames(/*isNext=*/terms_.mobility == Mobility::Task);
  strands::fork(piece_,
                {.mayBeOvertaken = terms_.mayBeOvertaken, .isCounted = true, .construct = terms_.label});
}

void Share::endIteration() {
  if (left_ <= 1) return;
  --left_;
  scope_.end();
  strands::runningFiber->worker->hasDealt = true;
  strands::next(piece_, *terms_.group);
}

void Share::endPiece() {
  if (std::exchange(left_, 0) == 0) return;
  scope_.end();
  strands::runningFiber->worker->hasDealt = true;
  strands::end(piece_, *terms_.group);
}

void Share::end() {
  endPiece();
  task_->share = nullptr;
  task_->scope = &task_->ownScope;
}

} // namespace spawnsan::openmp

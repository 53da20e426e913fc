#include "runtime/openmp/share.h"

#include "runtime/openmp/team.h"

namespace spawnsan::openmp {

void Share::begin(Task &task, const Terms &terms) {
  task_ = &task;
  terms_ = terms;
  scope_.beginIn(task.ownScope);
  if (terms.isJoinedAlone || terms.series) scope_.expectWaiter();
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
  if (terms_.series) followCounterpart();
}

void Share::followCounterpart() {
  const auto earlier = terms_.series->find(piece_.dealing.number);
  const bool hasCounterpart = earlier != terms_.series->end();
  if (hasCounterpart) strands::acquire(earlier->second.done);
  // The end of a group needs the children of the pieces inside it.
  if (task_->ownScope.openGroups() != 0) return;
  if (hasCounterpart && earlier->second.scope) {
    lastingScope_ = std::move(earlier->second.scope);
    if (earlier->second.taskwaits != task_->member.taskwaits) lastingScope_->awaitChildren();
  } else if (!lastingScope_) {
    lastingScope_ = std::make_unique<Scope>();
    lastingScope_->begin(task_->member.team.phase, /*isBelowWaiter=*/true);
  }
  task_->scope = lastingScope_.get();
}

void Share::closePiece() {
  strands::runningFiber->worker->hasDealt = true;
  if (!terms_.isFollowed) return task_->scope->end();
  SeriesPiece &piece = (*terms_.series)[piece_.dealing.number];
  strands::release(piece.done);
  if (task_->scope != lastingScope_.get() || !lastingScope_->hasChildren()) return task_->scope->end();
  piece.scope = std::move(lastingScope_);
  piece.taskwaits = task_->member.taskwaits;
  task_->scope = &scope_;
}

void Share::endIteration() {
  if (left_ <= 1) return;
  --left_;
  closePiece();
  strands::next(piece_, *terms_.group);
  if (terms_.series) followCounterpart();
}

bool Share::mergePieces() {
  if (left_ <= 1) return true;
  // In a series each piece follows its own counterpart. A trial moves those of a taskloop one at a time.
  if (terms_.series || terms_.mobility != Mobility::Piece) return false;
  strands::runningFiber->worker->hasDealt = true;
  piece_.dealing.count = std::exchange(left_, 1);
  if (strands::detour.observer) {
    strands::detour.observer->began(piece_);
    strands::goOn();
  }
  return true;
}

void Share::endPiece() {
  if (std::exchange(left_, 0) == 0) return;
  closePiece();
  strands::end(piece_, *terms_.group);
}

void Share::end() {
  endPiece();
  task_->share = nullptr;
  task_->scope = &task_->ownScope;
}

} // namespace spawnsan::openmp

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
  if (terms.series) joinSeries();
}

void Share::joinSeries() {
  static constinit std::uint64_t seriesWithTracks = 0;
  const Member &member = task_->member;
  Track &first = terms_.series->firstTrack;
  if (first != 0 && (member.loop.isOrdered || member.doacrossLoops != 0))
    host::cannotCheck("an ordered loop after a static nowait loop of the same length in another file");
  // A strand has one track, so an inner team's would hide the outer one's.
  leavesOnTracks_ = terms_.isFollowed && !terms_.crossesPieces && !terms_.mayBeOvertaken &&
                    !member.team.parent()->team.parent();
  // Far apart, and far from zero, so that iterations can be added.
  constexpr unsigned kIterationBits = 40;
  constexpr std::uint64_t kMostSeries = (std::uint64_t{1} << (64 - kIterationBits)) - 1;
  if (leavesOnTracks_ && first == 0) first = (1 + (seriesWithTracks++ % kMostSeries)) << kIterationBits;
  // A later piece will follow one of these, and nothing else that runs meanwhile.
  if (terms_.isFollowed && !leavesOnTracks_) strands::events().allowOvertaking();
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
  auto &[pieces, firstTrack] = *terms_.series;
  if (firstTrack != 0) strands::events().enterTrack(firstTrack + piece_.dealing.number);
  const auto earlier = pieces.find(piece_.dealing.number);
  const bool hasCounterpart = earlier != pieces.end();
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
  if (leavesOnTracks_) {
    if (!task_->scope->hasChildren() && strands::events().leaveOnTrack()) return task_->scope->end();
    strands::events().allowOvertaking();
  }
  SeriesPiece &piece = terms_.series->pieces[piece_.dealing.number];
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
  if (terms_.series || (terms_.mobility != Mobility::Piece && strands::detour.isCopy)) return false;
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

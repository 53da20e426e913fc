#include "detector/core/strand_events.h"

#include <cassert>

namespace spawnsan {

StrandEvents::StrandEvents(Detector &detector)
    : detector_(detector), firstFiber_(&fibers_.take()), running_(firstFiber_) {
  firstFiber_->stack = &detector.stack().running();
  detector.addKeeper(*this);
}

template <class State> State &StrandEvents::stateIn(Attached &attached, Pool<State> &pool) {
  if (!attached) {
    State &state = pool.take();
    state.owner = this;
    attached.reset(&state);
  }
  return static_cast<State &>(*attached);
}

StrandGraph::Node &StrandEvents::begin(Strand &child) {
  StrandState &state = stateIn(child.state, strands_);
  detector_.handOvers().save(state.ofParent);
  state.switchesAtFork = switches_;
  return state.node;
}

StrandGraph &StrandEvents::graph() {
  detector_.graph().activate(detector_.state().header.nextRecord);
  return detector_.graph();
}

/// The root is the one strand that was never forked.
StrandGraph::Node &StrandEvents::nodeOf(Strand &strand) {
  return strand.state ? static_cast<StrandState &>(*strand.state).node : detector_.graph().root();
}

StrandEvents::TokenState &StrandEvents::stamped(Token &token) {
  TokenState &state = stateIn(token.state, tokens_);
  detector_.handOvers().stamp(state.stamp);
  return state;
}

void StrandEvents::fork(Strand &child, const ForkTraits &traits) {
  graph().fork(begin(child), detector_.state().header.nextRecord, traits.mayBeOvertaken);
  detector_.noteStrandChange();
  if (child.frames) detector_.renewRecords(static_cast<const FrameWord *>(child.frames));
}

void StrandEvents::end(Strand &strand, Token &group) {
  graph().end(stamped(group).contents, group.isJoinedLast, strand.parent ? &nodeOf(*strand.parent) : nullptr);
  // A piece shares its member's private variables with the next. After a switch, the worker also knows what
  // other strands have acquired.
  if (const auto &state = static_cast<StrandState &>(*strand.state);
      strand.mobility >= Mobility::Task && state.switchesAtFork == switches_ && !mayHaveToldWorker())
    detector_.handOvers().restore(state.ofParent);
  strand.state.reset();
  detector_.noteStrandChange();
}

/// The last sibling's stamp covers the others, since they ran on its worker.
void StrandEvents::next(Strand &strand, Token &group) {
  StrandGraph::Contents &contents = stateIn(group.state, tokens_).contents;
  if (strand.frames && detector_.graph().nextAlike(contents)) {
    detector_.noteSibling();
  } else {
    detector_.graph().next(contents, group.isJoinedLast);
    detector_.noteStrandChange();
  }
  if (strand.frames) detector_.renewRecords(static_cast<const FrameWord *>(strand.frames));
}

void StrandEvents::join(Token &group) {
  TokenState &state = stateIn(group.state, tokens_);
  detector_.handOvers().learn(state.stamp);
  graph().join(state.contents);
  if (group.isJoinedLast) detector_.noteBarrier();
  group.state.reset();
  detector_.noteStrandChange();
}

void StrandEvents::pour(Token &from, Token &into) {
  TokenState &source = stateIn(from.state, tokens_);
  TokenState &target = stateIn(into.state, tokens_);
  HandOvers::merge(target.stamp, source.stamp);
  detector_.graph().pour(source.contents, target.contents, into.isJoinedLast);
  from.state.reset();
}

void StrandEvents::release(Token &token) {
  graph().release(stamped(token).contents);
  detector_.outdateRecords();
  detector_.noteStrandChange();
}

void StrandEvents::acquire(Token &token) {
  const TokenState &state = stateIn(token.state, tokens_);
  detector_.handOvers().learn(state.stamp);
  graph().acquire(state.contents);
  detector_.noteStrandChange();
}

void StrandEvents::enterTrack(Track track) {
  detector_.graph().enterTrack(track);
  detector_.state().header.keepsEveryReader = true;
}

void StrandEvents::resume(Strand &strand) {
  graph().resume(nodeOf(strand));
  detector_.outdateRecords();
  detector_.noteStrandChange();
}

void StrandEvents::allowOvertaking() {
  graph().allowOvertaking();
  detector_.noteStrandChange();
}

void StrandEvents::promote(const SpBags::Level &level, RecordId end, Token &children, Strand &child) {
  StrandGraph &all = detector_.graph();
  all.activate(level.firstRecord);
  const bool isInChild = level.childRecord != 0;
  all.adoptParallel(level.firstRecord, isInChild ? level.childRecord : end, stamped(children).contents);
  if (isInChild) all.fork(begin(child), level.childRecord, /*mayBeOvertaken=*/false);
}

StrandEvents::Locks StrandEvents::locksFor(Loan loan) {
  if (loan == Loan::Nothing) return {};
  if (loan == Loan::TeamLocks) return {running_->teamLocks, running_->teamLocks};
  const Locksets::Holdings lent = detector_.lendLocks();
  return {lent, loan == Loan::NewTeam ? lent : running_->teamLocks};
}

void StrandEvents::setLocksAside(Loan loan) {
  if (!detector_.holdsLocks() && running_->teamLocks.empty()) return void(running_->aside.emplace_back());
  Locks locks = locksFor(loan);
  running_->aside.push_back({detector_.exchangeLocks(std::move(locks.held)),
                             std::exchange(running_->teamLocks, std::move(locks.ofTeam))});
}

void StrandEvents::takeLocksBack() {
  Locks &locks = running_->aside.back();
  if (detector_.holdsLocks() || !locks.held.empty()) detector_.exchangeLocks(std::move(locks.held));
  running_->teamLocks.swap(locks.ofTeam);
  running_->aside.pop_back();
}

void StrandEvents::addFiber(Attached &fiber, Loan loan) {
  fiber.reset();
  FiberState &state = stateIn(fiber, fibers_);
  state.stack = &detector_.stack().add();
  Locks locks = locksFor(loan);
  // A thread is not part of the code that turned checking off.
  state.position = {{}, std::move(locks.held), loan != Loan::Nothing ? detector_.timesDisabled() : 0};
  state.teamLocks = std::move(locks.ofTeam);
}

void StrandEvents::switchFiber(Attached & /*from*/, Attached &to, unsigned worker) {
  FiberState &next = to ? static_cast<FiberState &>(*to) : *firstFiber_;
  ++switches_;
  if (&next != running_) {
    detector_.stack().switchTo(*next.stack);
    detector_.exchangePosition(next.position);
    std::swap(next.position, running_->position);
    running_ = &next;
  }
  if (worker == detector_.handOvers().worker()) return;
  detector_.handOvers().runOn(worker);
  detector_.outdateRecords();
}

bool StrandEvents::doesAnyFiberHoldLocks() {
  bool holds = detector_.holdsLocks();
  fibers_.forEachInUse([&](FiberState &fiber) { holds |= !fiber.position.locks.empty(); });
  return holds;
}

void StrandEvents::passOnTo(unsigned worker) {
  if (!detector_.isIdle()) detector_.handOvers().passOnTo(worker);
}

void StrandEvents::discard(TokenState &token) {
  detector_.graph().drop(token.contents);
  token.stamp.acquired.clear();
  token.stamp.past.clear();
  token.stamp.worker = HandOvers::Stamp::kNone;
  tokens_.giveBack(token);
}

void StrandEvents::discard(FiberState &fiber) {
  assert(&fiber != running_);
  detector_.stack().remove(*fiber.stack);
  fibers_.giveBack(fiber);
}

void StrandEvents::beforeCollection() {
  strands_.forEachInUse([&](StrandState &strand) { detector_.graph().forgetCleared(strand.node); });
}

void StrandEvents::forEachBoundary(const std::function<void(RecordId &)> &visit) {
  strands_.forEachInUse([&](StrandState &strand) {
    StrandGraph::forEachBoundary(strand.node, visit);
    HandOvers::forEachBoundary(strand.ofParent, visit);
  });
  tokens_.forEachInUse([&](TokenState &token) { HandOvers::forEachBoundary(token.stamp, visit); });
  fibers_.forEachInUse([&](FiberState &fiber) { SpBags::forEachBoundary(fiber.position.levels, visit); });
}

} // namespace spawnsan

#include "tests/oracle/strand_player.h"

#include "detector/core/strand_events.h"

#include <gtest/gtest.h>

namespace spawnsan::oracle {
namespace {

class StrandPlayer final : Findings {
public:
  StrandPlayer(const StrandProgram &program, const DetectorOptions &options, const Excuses &excuses)
      : program_(program), excuses_(excuses), detector_(*this, options), events_(detector_),
        named_(program.size()) {
    if (excuses.lastWatched != kNoLabel) detector_.watch();
    for (SiteGroup &group : groups_) group.groupCount = groups_.size();
    for (std::size_t index = 0; index < program.size(); ++index)
      named_[index].token.isJoinedLast = program[index].isJoinedLast;
  }

  std::vector<EventPair> run() {
    for (std::size_t index = 0; index < program_.size(); ++index) {
      if (program_[index].collects) detector_.collect();
      step(program_[index], index);
    }
    EXPECT_TRUE(detector_.isIdle());
    return races_;
  }

private:
  static constexpr std::size_t kGroups = kMostStrandEvents / kSitesPerRecord;
  static constexpr unsigned kWorkers = 3;

  /// What is named after one event.
  struct Named {
    Strand strand;
    Token token;
    Attached ownFiber;
    std::size_t fiber = 0; ///< Of the strand.
    std::size_t child = 0; ///< The latest of the level.
  };

  HotHeader &header() { return detector_.state().header; }
  SpBags::Level &innermost() { return detector_.bags().levels().back(); }

  /// No event may come before the Cilk levels are promoted.
  StrandEvents &events() {
    const std::span<SpBags::Level> levels = detector_.bags().levels();
    for (auto level = levels.begin(); level != levels.end(); ++level) {
      if (level->promoted) continue;
      Named &own = named_[static_cast<const Named *>(level->region) - named_.data()];
      level->promoted = &own;
      const RecordId end = level + 1 != levels.end() ? level[1].firstRecord : header().nextRecord;
      events_.promote(*level, end, own.token, named_[own.child].strand);
    }
    return events_;
  }

  void step(const StrandEvent &event, std::size_t index) {
    Token &token = named_[event.token].token;
    switch (event.op) {
    case StrandOp::Read:
    case StrandOp::Write:
      return access(event, index);
    case StrandOp::Call:
      return call();
    case StrandOp::Return:
      header().top -= kGroups;
      return;
    case StrandOp::Fork:
      return fork(event, index);
    case StrandOp::End:
      return end(event.strand, token);
    case StrandOp::Next:
      return events().next(named_[event.strand].strand, token);
    case StrandOp::Join:
      return events().join(token);
    case StrandOp::Pour:
      return events().pour(token, named_[event.into].token);
    case StrandOp::Release:
      events().release(token);
      return events_.goOn();
    case StrandOp::Acquire:
      return events().acquire(token);
    case StrandOp::Drop:
      return token.state.reset();
    case StrandOp::Resume:
      return resume(named_[event.strand]);
    case StrandOp::Open:
      return detector_.open(&named_[index]);
    case StrandOp::Sync:
      if (innermost().promoted) events().join(token);
      return detector_.sync();
    }
  }

  void call() {
    if (header().nextRecord >= header().recordLimit) detector_.collect();
    const Handle caller = header().top->handles.position;
    for (const SiteGroup &group : groups_) {
      const RecordId record = header().nextRecord++;
      detector_.state().records[record] = {reinterpret_cast<std::uintptr_t>(&group), caller};
      (++header().top)->handles = {makeHandle(record, 0), makeHandle(record, 0)};
    }
  }

  /// The site of an access is its index.
  void access(const StrandEvent &event, std::size_t site) {
    const Handle handle =
        (header().top + 1 - kGroups)[site / kSitesPerRecord].handles.base + (site % kSitesPerRecord);
    const std::uintptr_t address = 4096 + (8 * event.variable);
    if (event.isLocked) detector_.acquire(detector_.lockAt(8), false);
    // Half of them go as a loop's ranges do, through the sweeps.
    const unsigned grain = site / 2 % (kWordBits + 1);
    if (event.op == StrandOp::Write)
      site % 2 == 0 ? detector_.write(address, 8, handle)
                    : detector_.accessRange<true>(address, 8, grain, handle);
    else
      site % 2 == 0 ? detector_.read(address, 8, handle)
                    : detector_.accessRange<false>(address, 8, grain, handle);
    if (event.isLocked) detector_.release(detector_.lockAt(8));
  }

  void fork(const StrandEvent &event, std::size_t index) {
    Named &child = named_[index];
    child.strand.parent = &named_[event.strand].strand;
    child.fiber = event.start == Start::Aside ? index : fiber_;
    if (event.allowsOvertaking) events().allowOvertaking();
    if (event.start == Start::Aside) events().addFiber(child.ownFiber, Loan::TeamLocks);
    switchTo(child.fiber);
    if (event.start == Start::Piece) child.strand.frames = events().frames(/*isNext=*/false);
    if (event.start != Start::Spawn || innermost().promoted)
      events().fork(child.strand, {.mayBeOvertaken = event.mayBeOvertaken});
    if (event.start == Start::Spawn) {
      named_[event.token].child = index;
      detector_.beginChild();
    }
    if (event.start != Start::Piece) call();
  }

  void end(std::size_t name, Token &group) {
    Strand &strand = named_[name].strand;
    const Start start = program_[name].start;
    if (start != Start::Piece) header().top -= kGroups;
    if (start == Start::Spawn && !innermost().promoted) return detector_.endChild();
    events().end(strand, group);
    if (start == Start::Spawn) detector_.endChild();
    if (!strand.parent) return;
    switchTo(named_[program_[name].strand].fiber);
    events_.goOn();
  }

  void resume(Named &resumed) {
    switchTo(resumed.fiber);
    events_.resume(resumed.strand);
    for (Named &each : named_)
      if (each.strand.parent == &resumed.strand) each.strand.parent = nullptr;
    events_.goOn();
  }

  void switchTo(std::size_t fiber) {
    if (fiber == fiber_) return;
    Named &left = named_[std::exchange(fiber_, fiber)];
    events().switchFiber(left.ownFiber, named_[fiber].ownFiber, fiber % kWorkers);
    if (!left.strand.state) left.ownFiber.reset();
  }

  [[nodiscard]] std::size_t eventOf(Handle handle) const {
    return ((&detector_.state().recordFor(handle).group() - groups_.data()) * kSitesPerRecord) +
           siteOf(handle);
  }

  Ruling race(const Conflict &conflict) override {
    races_.emplace_back(eventOf(conflict.first), eventOf(conflict.second));
    return excuses_.cover(labelOf(conflict.first), labelOf(conflict.second)) ? Ruling::SetAside
                                                                             : Ruling::Settled;
  }
  Ruling exempt(const Conflict & /*conflict*/) override { return Ruling::Settled; }
  Label labelOf(Handle access) override { return labelOfSite(eventOf(access)); }
  bool isWatched(Handle access) override { return excuses_.watches(labelOf(access)); }
  void cannotVouch(std::string_view reason) override { ADD_FAILURE() << reason; }

  const StrandProgram &program_;
  const Excuses &excuses_;
  std::array<SiteGroup, kGroups> groups_{};
  Detector detector_;
  StrandEvents events_;
  std::vector<Named> named_;
  std::size_t fiber_ = 0;
  std::vector<EventPair> races_;
};

} // namespace

std::vector<EventPair> play(const StrandProgram &program, const DetectorOptions &options,
                            const Excuses &excuses) {
  return StrandPlayer(program, options, excuses).run();
}

} // namespace spawnsan::oracle

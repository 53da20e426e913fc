// Feeds the events of runtime/abi/events.h to a Detector.
#pragma once

#include "detector/core/detector.h"
#include "runtime/abi/events.h"

namespace spawnsan {

class StrandEvents : public Events, RecordKeeper {
public:
  explicit StrandEvents(Detector &detector);

  void fork(Strand &child, const ForkTraits &traits) override;
  void end(Strand &strand, Token &group) override;
  void next(Strand &strand, Token &group) override;
  void join(Token &group) override;
  void pour(Token &from, Token &into) override;
  void release(Token &token) override;
  void acquire(Token &token) override;
  void enterTrack(Track track) override;
  bool leaveOnTrack() override { return detector_.graph().leaveOnTrack(); }
  void resume(Strand &strand) override;
  void allowOvertaking() override;
  void goOn() override { detector_.refreshRecords(); }

  void addFiber(Attached &fiber, Loan loan) override;
  void switchFiber(Attached &from, Attached &to, unsigned worker) override;
  void passOnTo(unsigned worker) override;
  void setLocksAside(Loan loan) override;
  void takeLocksBack() override;
  Frames frames(bool isNext) override { return detector_.state().header.top + (isNext ? 1 : 0); }

  /// Takes a level over from the SP-bags: its P-bag goes into `children`, and its running child, if it has
  /// one, becomes `child`. The next level starts at `end`. No outer level may be left to them.
  void promote(const SpBags::Level &level, RecordId end, Token &children, Strand &child);

  bool doesAnyFiberHoldLocks();

private:
  /// Whether the running strand may have left word in its worker's own data of what it has acquired.
  [[nodiscard]] virtual bool mayHaveToldWorker() const { return true; }

  /// Goes back to its pool when the front end is done with it.
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a pool makes its heirs as aggregates
  template <class Self> struct Pooled : AnalysisState {
    virtual ~Pooled() = default;
    void discard() override { owner->discard(static_cast<Self &>(*this)); }

    StrandEvents *owner = nullptr;
    bool isInUse = false;
  };
  struct StrandState : Pooled<StrandState> {
    StrandGraph::Node node;
    HandOvers::Knowledge ofParent;
    std::uint64_t switchesAtFork = 0;
  };
  struct TokenState : Pooled<TokenState> {
    StrandGraph::Contents contents = nullptr;
    HandOvers::Stamp stamp;
  };
  struct Locks {
    Locksets::Holdings held;
    Locksets::Holdings ofTeam;
  };
  struct FiberState : Pooled<FiberState> {
    CallStack::OfFiber *stack = nullptr;
    Detector::Position position; ///< While it is not running.
    Locksets::Holdings teamLocks;
    std::vector<Locks> aside;
  };

  template <class State> State &stateIn(Attached &attached, Pool<State> &pool);
  StrandGraph::Node &begin(Strand &child);
  StrandGraph &graph();
  StrandGraph::Node &nodeOf(Strand &strand);
  TokenState &stamped(Token &token);
  Locks locksFor(Loan loan);

  void discard(StrandState &strand) { strands_.giveBack(strand); }
  void discard(TokenState &token);
  void discard(FiberState &fiber);

  void beforeCollection() override;
  void forEachBoundary(const std::function<void(RecordId &)> &visit) override;

  Detector &detector_;
  Pool<StrandState> strands_;
  Pool<TokenState> tokens_;
  Pool<FiberState> fibers_;
  FiberState *firstFiber_;
  FiberState *running_;
  std::uint64_t switches_ = 0;
};

} // namespace spawnsan

// Finds the longest path through strands that are not series-parallel. To the Meter they are one child, from
// the first fork to the last join, whose path is set afresh for each strand.
#pragma once

#include "detector/span/meter.h"
#include "detector/span/trail.h"
#include "runtime/abi/events.h"

#include <functional>

namespace spawnsan::span {

class StrandMeter final : public Events {
public:
  /// `measure` gives the meter what has run since it was last called.
  StrandMeter(Meter &meter, std::function<void()> measure) : meter_(meter), measure_(std::move(measure)) {}

  /// The program is entering this construct.
  void announce(Counter &construct) { announced_ = &construct; }

  [[nodiscard]] bool isActive() const { return isActive_; }
  /// No event may come while a sync region inside one of these strands has children.
  [[nodiscard]] bool isInsideSpawn() const { return isActive_ && meter_.innermost() != this; }

  void fork(Strand &child, const ForkTraits &traits) override;
  void end(Strand &strand, Token &group) override;
  void next(Strand &strand, Token &group) override;
  void join(Token &group) override;
  void pour(Token &from, Token &into) override;
  void release(Token &token) override { precede(pointIn(token)); }
  void acquire(Token &token) override;
  void resume(Strand &strand) override;
  void *construct() override { return announced_; }

private:
  /// The longest path to some point, or to any of several.
  struct Point {
    Meter::Path path;
    Trail trail;

    void join(const Point &other);
  };

  /// Of a strand or a token.
  struct State final : AnalysisState {
    explicit State(std::size_t &count) : living(++count) {}
    void discard() override {
      --living;
      delete this;
    }

    std::size_t &living;
    Point point; ///< Where a strand goes on from.
    Point start;
    Counter *construct = nullptr;
    bool isCounted = false;
  };

  State &stateIn(Attached &attached);
  State &stateOf(Strand &strand) { return strand.state ? stateIn(strand.state) : root_; }
  Point &pointIn(Token &token) { return stateIn(token.state).point; }

  Point here();
  void goTo(const Point &point);
  /// The running strand comes before `point`.
  void precede(Point &point);

  Meter &meter_;
  std::function<void()> measure_;
  Counter *announced_ = &meter_.root();
  Trail trail_;            ///< With what the meter has logged since, that of the running strand.
  std::size_t living_ = 0; ///< States, with the root's.
  State root_{living_};
  State *running_ = &root_;
  bool isActive_ = false;
};

} // namespace spawnsan::span

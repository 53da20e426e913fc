// The judge's copies that are making trials. It starts some before it needs their answers, which it takes in
// the same order however many run at once.
#pragma once

#include "detector/check/trials/snapshot.h"

#include <map>

namespace spawnsan {

class Copies {
public:
  explicit Copies(const Snapshot &snapshot) : snapshot_(snapshot) {}

  /// Waits for a core, and makes room for as many as the machine can run. False if there is none.
  bool prepare();

  /// Any mailbox, for a copy that runs alone.
  Mailbox &spare() { return *idle_.back(); }

  [[nodiscard]] bool has(const Plan &plan) const { return busy_.contains(plan) || answers_.contains(plan); }
  [[nodiscard]] bool hasRoom() const {
    return !idle_.empty() && (busy_.empty() || busy_.size() < snapshot_.shareOf(cores_));
  }
  /// Returns true in the new copy.
  bool start(const Plan &plan);
  /// Until one of them has ended.
  void await();
  /// Null unless it has ended, and its answer has yet to be taken.
  [[nodiscard]] const Ending *peekAt(const Plan &plan) const;
  std::optional<Answer> takeAnswer(const Plan &plan);
  void abandonAll();

private:
  const Snapshot &snapshot_;
  std::size_t cores_ = 1;
  std::vector<Mailbox *> idle_;
  std::map<Plan, Mailbox *> busy_;
  std::map<Plan, Answer> answers_;
};

} // namespace spawnsan

// What a copy of the process does. It runs unchecked up to the phase of its order. There it either looks for
// doubts or makes a trial, and sends what it finds.
#pragma once

#include "detector/check/trials/attempt.h"
#include "detector/check/trials/locator.h"
#include "detector/check/trials/messages.h"
#include "detector/check/trials/snapshot.h"

#include <set>

namespace spawnsan {

class Replay {
public:
  Replay(Checker &checker, Snapshot &snapshot, const Order &order);

  void beginPhase();
  /// Also when the program exits.
  void endPhase(bool isExit);

  /// Returns whether another pair of the same doubt is wanted.
  bool raise(const Doubt &doubt, const Conflict &conflict);
  /// The checked run has no use for a description of any other doubt.
  [[nodiscard]] bool mayReveal(const DoubtKey &key) const {
    return locator_ && order_.keepsEveryReader && !sought_.contains(key);
  }
  void send(const Message &message) { snapshot_.send(encode(message)); }
  [[noreturn]] void stop() { snapshot_.leave(Outcome::Stopped); }

private:
  Checker &checker_;
  Snapshot &snapshot_;
  Order order_;
  std::set<DoubtKey> sought_;
  std::map<DoubtKey, std::set<StrandId>> open_; ///< Found, with the strands of their first accesses.
  std::uint64_t pausesSinceFound_ = 0;
  std::optional<Locator> locator_;
  std::optional<Attempt> attempt_;
};

} // namespace spawnsan

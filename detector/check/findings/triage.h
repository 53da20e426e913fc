// Decides which races the user's rules, comments and baseline excuse.
#pragma once

#include "detector/check/options.h"
#include "detector/core/findings.h"
#include "runtime/abi/hot_state.h"

#include <unordered_map>

namespace spawnsan {

/// A rule may hold for one caller or one global and not for the next, though the racing lines are the same.
/// So every conflict is put to the rules, which must be quick.
class Triage {
public:
  explicit Triage(const Options &options) : rules_(options.rules), baseline_(options.baseline) {}

  /// By the two call chains, and by the globals that `ruleFor(object)` has been shown.
  const report::Rule *ruleFor(const HotState &state, const Conflict &conflict);
  const report::Rule *ruleFor(const report::Object &object, const Conflict &conflict);

  /// Gives a new race its fingerprint, and its suppression if it has one.
  void judge(report::Race &race, const report::Rule *rule);

private:
  /// The first rule that matches a frame.
  struct Matches {
    const report::Rule *asTop = nullptr;
    const report::Rule *asCaller = nullptr;
    bool isLibrary = false;
  };
  struct Global {
    std::uintptr_t start;
    std::uint64_t size;
    const report::Rule *rule;
  };

  const report::Rule *ruleForChain(const HotState &state, Handle handle);
  const Matches &matchesAt(const Location &location);

  const std::vector<report::Rule> &rules_;
  report::Baseline baseline_;
  std::unordered_map<const Location *, Matches> matches_;
  std::vector<Global> globals_;
};

} // namespace spawnsan

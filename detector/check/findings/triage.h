// Decides which races the user's rules, comments and baseline excuse.
#pragma once

#include "detector/check/options.h"
#include "detector/core/findings.h"

namespace spawnsan {

/// A rule may hold for one caller or one global and not for the next, though the racing lines are the same.
/// So every conflict is put to the rules, which must be quick.
class Triage {
public:
  explicit Triage(const Options &options) : rules_(options.rules), baseline_(options.baseline) {}

  /// By the globals that `ruleFor(object)` has been shown.
  const report::Rule *ruleFor(const Conflict &conflict) const;
  const report::Rule *ruleFor(const report::Object &object, const Conflict &conflict);

  /// Gives a new race its fingerprint, and its suppression if it has one.
  void judge(report::Race &race, const report::Rule *rule);

private:
  struct Global {
    std::uintptr_t start;
    std::uint64_t size;
    const report::Rule *rule;
  };

  const std::vector<report::Rule> &rules_;
  report::Baseline baseline_;
  std::vector<Global> globals_;
};

} // namespace spawnsan

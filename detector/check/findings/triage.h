// Decides which races the user's rules, comments and baseline excuse.
#pragma once

#include "detector/check/options.h"
#include "detector/core/findings.h"

namespace spawnsan {

/// What excuses a conflict's accesses, whatever their object is.
struct Excuse {
  const report::Rule *rule;
  bool hasComment;
};

class Triage {
public:
  explicit Triage(const Options &options) : rules_(options.rules), claims_(options.baseline) {}

  /// Gives a new race its fingerprint, and its suppression if it has one.
  Ruling judge(report::Race &race, Excuse excuse);

private:
  const std::vector<report::Rule> &rules_;
  report::BaselineClaims claims_;
};

} // namespace spawnsan

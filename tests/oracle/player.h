// Drives a detector through a trace, keeping records and frames as compiled code does.
#pragma once

#include "detector/core/detector.h"
#include "tests/oracle/trace.h"

#include <set>
#include <string>

namespace spawnsan::oracle {

/// The function and the site of each activation, outermost first.
using CallChain = std::vector<std::pair<unsigned, unsigned>>;

struct Finding {
  std::uintptr_t address;
  std::size_t size;
  CallChain first;
  CallChain second;
  std::size_t event; ///< The index of the access being made.
  bool firstWrites;
  bool secondWrites;
  bool isExempt;
};

struct Outcome {
  std::vector<Finding> findings;
  std::vector<std::string> doubts;
};

/// Stands for a user's rules, baseline and --strict.
struct Excuses {
  std::set<std::pair<Label, Label>> pairs; ///< Their conflicts are set aside. The lesser label is first.
  Label lastWatched = kNoLabel;
  bool isStrict = false; ///< Locks and atomics excuse nothing.

  [[nodiscard]] bool cover(Label first, Label second) const {
    return pairs.contains(std::minmax(first, second));
  }
  [[nodiscard]] bool watches(Label label) const { return label <= lastWatched; }
};

inline constexpr Label kLabelCount = 4;
inline Label labelOfSite(std::size_t site) { return 1 + (site % kLabelCount); }

Outcome play(const Trace &trace, const DetectorOptions &options = {}, const Excuses &excuses = {});

} // namespace spawnsan::oracle

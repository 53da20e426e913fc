// What a report says, in words that every format shares. Each string is one line of printable UTF-8.
#pragma once

#include "detector/report/model.h"

namespace spawnsan::report {

/// A statement about one place in the source.
struct Remark {
  SourcePosition position;
  std::string message;
  Stack stack{};
};

struct Explanation {
  std::string title;
  Remark first;
  Remark second;
  std::vector<Remark> context{}; ///< What makes the two parallel, and where the object comes from.
  std::string advice{};
};

Explanation explain(const Race &race);

/// Such as "1 race" and "2 races".
std::string counted(std::uint64_t count, const std::string &noun);
std::string describeInOneLine(const Race &race);
/// The gap that it leaves.
std::string describeUntried(const Doubt &doubt);
/// What follows "suppressed by".
std::string describeSuppression(const Suppression &suppression);
std::string describeVerdict(const Report &report);

/// The report's notes, then what was suppressed, the unused rules, and the spawn sites that never ran.
std::vector<std::string> closingNotes(const Report &report);

} // namespace spawnsan::report

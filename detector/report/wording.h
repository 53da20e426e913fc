// What a report says, in words that every format shares. Each string is one line of printable UTF-8.
#pragma once

#include "detector/report/causes.h"

#include <optional>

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
  std::string extent{};         ///< The other races of its cause.
  std::optional<Remark> hint{}; ///< The likeliest remedy.
};

Explanation explain(const Race &race);
/// By its clearest race.
Explanation explain(const Cause &cause);
/// Each once, such as "global variable 'keys'".
std::vector<std::string> objectsOf(const Cause &cause);

/// Such as "1 race" and "2 races".
std::string counted(std::uint64_t count, const std::string &noun);
std::string describeInOneLine(const Race &race);
std::string describeInOneLine(const Cause &cause);
/// The gap that it leaves.
std::string describeUntried(const Doubt &doubt);
/// What follows "suppressed by".
std::string describeSuppression(const Suppression &suppression);
/// It counts the causes too, if there are fewer than races.
std::string describeVerdict(const Report &report, std::size_t causes);

/// The report's notes, then what was suppressed, the unused rules, and the spawn sites that never ran.
std::vector<std::string> closingNotes(const Report &report);

} // namespace spawnsan::report

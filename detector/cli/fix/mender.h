// Tries the remedies of each cause on a copy of the program, and keeps those that pass.
#pragma once

#include "detector/cli/fix/program_copy.h"
#include "detector/cli/schedules/comparison.h"

#include <set>

namespace spawnsan::cli {

class Mender {
public:
  /// Checks the program as it is. `root` is where the paths in messages start from.
  Mender(ProgramCopy &copy, Comparison &comparison, std::filesystem::path root);

  /// Says on stderr what becomes of each cause.
  void mendAll();

  [[nodiscard]] const Patch &patch() const { return patch_; }
  /// With that patch.
  [[nodiscard]] const CheckedRun &latestRun() const { return latest_; }

private:
  /// In the user's file, which no patch moves.
  using Line = std::pair<std::filesystem::path, unsigned>;
  /// The lines of the accesses, and the name of the object.
  using Pair = std::tuple<Line, Line, std::string>;
  /// With the line of the fork. A report has a pair once, so mending one fork may bring out another.
  using Occurrence = std::pair<Pair, Line>;

  [[nodiscard]] Line lineOf(const report::SourcePosition &position, const Patch &patch) const;
  [[nodiscard]] Occurrence occurrenceOf(const report::Race &race, const Patch &patch) const;
  [[nodiscard]] std::string describe(const Line &line) const;

  void mend(const report::Cause &cause);
  /// Returns what speaks against the remedy. If nothing does, it is kept, and the cause is no longer valid.
  std::optional<std::string> tryRemedy(const report::Remedy &remedy, const std::set<Occurrence> &mustGo);
  [[nodiscard]] std::optional<std::string> judgeFindings(const report::Report &findings, const Patch &patch,
                                                         const std::set<Occurrence> &mustGo) const;
  std::optional<std::string> judgeOutput(const CheckedRun &run, const report::Remedy &remedy);

  ProgramCopy &copy_;
  Comparison &comparison_;
  std::filesystem::path root_;
  Patch patch_;
  CheckedRun latest_;
  bool hasTeams_ = false; ///< Otherwise a checked run is a run on one thread.
  std::set<Occurrence> mended_;
  std::set<Occurrence> givenUp_;
};

} // namespace spawnsan::cli

// What `check` and `merge` do with a report: compare it with the baseline, print it and save it.
#pragma once

#include "detector/cli/running/arguments.h"
#include "detector/report/baseline.h"
#include "detector/report/output_file.h"

#include <array>
#include <optional>

namespace spawnsan::cli {

struct Format {
  const char *option;
  const char *description;
  std::string (*render)(const report::Report &);
};

extern const std::array<Format, 4> kFormats;

struct ReportOptions {
  std::array<std::optional<std::string>, std::tuple_size_v<decltype(kFormats)>>
      files; ///< One for each format.
  bool annotates = false;
  bool showsEveryRace = false;
  std::optional<std::string> baseline;
  std::optional<std::string> baselineToWrite;
  std::optional<std::string> sourceRoot;
};

/// What --source-root gives, or else its default. Throws std::runtime_error.
std::filesystem::path chosenSourceRoot(const std::optional<std::string> &given);

/// Its members throw std::runtime_error.
class Publisher {
public:
  /// Finds out before the run, which may be long, whether its report can be saved.
  Publisher(const ReportOptions &options, Arguments inputs);

  [[nodiscard]] const std::filesystem::path &sourceRoot() const { return sourceRoot_; }

  /// Returns the verdict that the baseline leaves.
  [[nodiscard]] report::Verdict publish(report::Report findings) const;

private:
  /// Returns the text of the new baseline, which it applies.
  std::string acceptEveryRace(report::Report &findings) const;

  ReportOptions options_;
  std::filesystem::path sourceRoot_;
  std::vector<std::pair<const Format *, report::OutputFile>> files_;
  report::Baseline baseline_;
  std::optional<report::OutputFile> baselineFile_;
};

} // namespace spawnsan::cli

// Builds and runs a program with a patch, and leaves the user's sources alone.
#pragma once

#include "detector/cli/fix/fix.h"
#include "detector/cli/fix/patch.h"
#include "detector/cli/schedules/repeated_runs.h"

namespace spawnsan::cli {

struct CheckedRun {
  Trial trial;
  report::Report findings; ///< Its races' positions lead to the text that was compiled.
};

/// With source files, the compiler reads the patched ones through an overlay. With a build command, the whole
/// source root is copied, and this process works in that copy. Members throw std::runtime_error.
class ProgramCopy {
public:
  /// Builds it with no patch.
  ProgramCopy(const FixOptions &options, std::filesystem::path root);

  /// The user's file that the position is in, or is in a copy of.
  [[nodiscard]] std::filesystem::path originalOf(const report::SourcePosition &position) const;
  [[nodiscard]] bool canPatch(const std::filesystem::path &original) const;

  /// Takes the place of the patch before it.
  void install(const Patch &patch);
  /// Returns whether the program compiles.
  bool rebuild() { return build(Streams::Hidden); }

  CheckedRun check();
  enum class Clocks : bool { Real, Skewed };
  Trial runOnOneThread(Clocks clocks = Clocks::Real);

private:
  [[nodiscard]] std::filesystem::path copyOf(const std::filesystem::path &original) const;
  bool build(Streams streams);
  [[nodiscard]] std::filesystem::path writeOverlay() const;

  const FixOptions &options_;
  std::filesystem::path root_;
  ScratchDirectory scratch_;
  std::filesystem::path mirror_; ///< The copy of `/a/b` is `a/b` in here.
  Patch installed_;
  Arguments command_;
  std::optional<RepeatedRuns> runs_;
  std::optional<Seconds> limit_;
};

} // namespace spawnsan::cli

// The processes that a command has started, at any depth.
#pragma once

#include <set>
#include <string>
#include <sys/types.h>

namespace spawnsan::cli {

/// Not a process group, since the command must stay in the terminal's, and tools such as ctest make their
/// own.
class Descendants {
public:
  /// From here on this process adopts orphans, so that none is lost from sight. Children that it already has,
  /// such as the `tee` of `2> >(tee log)`, are left alone.
  Descendants();

  [[nodiscard]] std::set<pid_t> running() const;
  void signal(int number) const;
  /// The name of one that has children of its own, or else an empty string.
  [[nodiscard]] std::string nameOfAParent() const;

private:
  std::set<pid_t> strangers_;
};

} // namespace spawnsan::cli

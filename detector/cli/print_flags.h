// `spawnsan flags`: what the drivers add, for builds that must call Clang themselves.
#pragma once

#include <string>

namespace spawnsan::cli {

struct FlagsOptions {
  std::string mode = "check";
  bool compile = false;
  bool link = false; ///< Asking for neither kind gives both.
};

/// One line on stdout, quoted for a POSIX shell.
void printFlags(const FlagsOptions &options);

} // namespace spawnsan::cli

// What a compiler command line asks for. It is read with Clang's own option table, so that the value of an
// option is never taken for a file or for another option.
#pragma once

#include "instrumentation/driver/arguments.h"
#include "instrumentation/driver/mode.h"

namespace spawnsan::driver {

struct Request {
  std::string modeName;
  Arguments forClang; ///< The user's arguments, without those that only Cilk compilers know.
  Arguments inputs;
  std::string output;
  bool namesLanguage = false; ///< With -x, so an input may have any name.
  bool links = false;         ///< Makes an executable or a shared library.
  bool linksStatically = false;
  bool timesTheRun = false; ///< -fcilktool=cilkscale-benchmark.
  bool linksLibm = false;
  Arguments macros; ///< Options that define what the flags of other Cilk compilers stand for.
  Arguments warnings;
  Arguments unsupported;             ///< Flags that work in no mode.
  Arguments unsupportedWhenChecking; ///< Flags that do not work where accesses are checked.
  Arguments unsupportedWhenStealing; ///< Flags that do not work where continuations change stacks.
};

/// Expands response files. Throws std::runtime_error for a malformed command line.
Request parseRequest(const Arguments &arguments, std::string_view defaultMode = kDefaultMode);

} // namespace spawnsan::driver

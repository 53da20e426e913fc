// Hands a command line to Clang. Both functions throw std::runtime_error.
#pragma once

#include "instrumentation/driver/arguments.h"

namespace spawnsan::driver {

[[noreturn]] void becomeClang(const std::string &clang, const Arguments &arguments);

/// Links, then records in `output` which objects its unchecked code came from. Returns Clang's exit status.
int linkForChecking(const std::string &clang, const Arguments &arguments, const std::string &output);

} // namespace spawnsan::driver

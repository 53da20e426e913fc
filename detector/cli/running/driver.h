// Finds spawnsan-cc, and asks it what only it knows: how Clang reads a command line, and the flags of a mode.
#pragma once

#include "detector/cli/running/arguments.h"

#include <filesystem>

namespace spawnsan::cli {

/// Beside this command, even if that was reached through a symbolic link.
std::filesystem::path driverPath();

/// The questions are listed in the driver's queries.h. Throws std::runtime_error with the driver's complaint.
Arguments askDriver(const std::string &question, const Arguments &commandLine);

} // namespace spawnsan::cli

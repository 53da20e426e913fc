// The build step of a subcommand that is given source files.
#pragma once

#include "detector/cli/running/arguments.h"

#include <filesystem>

namespace spawnsan::cli {

/// Whether the name is that of a source, a header, an object or a library.
bool isCompilerInput(const std::filesystem::path &file);

/// Builds a program in `directory` from files and compiler flags, and returns its path. Throws
/// std::runtime_error if there is no program, after the compiler has printed its own messages.
std::filesystem::path compileProgram(const Arguments &arguments, const std::filesystem::path &directory,
                                     const std::string &mode = "check");

} // namespace spawnsan::cli

// The build step of a subcommand that is given source files.
#pragma once

#include "detector/cli/running/arguments.h"

#include <filesystem>
#include <stdexcept>

namespace spawnsan::cli {

struct CompileError : std::runtime_error {
  CompileError() : std::runtime_error("the program did not compile") {}
};

/// Whether the name is that of a source, a header, an object or a library.
bool isCompilerInput(const std::filesystem::path &file);

/// Builds a program in `directory` from files and compiler flags, and returns its path. Throws
/// CompileError after the compiler has printed its own messages, and std::runtime_error for other failures.
std::filesystem::path compileProgram(const Arguments &arguments, const std::filesystem::path &directory,
                                     const std::string &mode = "check");

} // namespace spawnsan::cli

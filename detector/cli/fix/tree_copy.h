// Copies a project so that its build can run in the copy.
#pragma once

#include <filesystem>

namespace spawnsan::cli {

/// Files keep their times, so that only what is patched is built again. It leaves out `skipped`, `.git`, and
/// CMake's build directories, which refer to the original. Throws std::runtime_error, also past 4 GB.
void copyTree(const std::filesystem::path &from, const std::filesystem::path &to,
              const std::filesystem::path &skipped);

} // namespace spawnsan::cli

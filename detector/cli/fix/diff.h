// A patch as `git apply` and `patch -p1` take it.
#pragma once

#include "detector/cli/fix/patch.h"

namespace spawnsan::cli {

/// Its paths start from `root`.
std::string renderDiff(const Patch &patch, const std::filesystem::path &root);

} // namespace spawnsan::cli

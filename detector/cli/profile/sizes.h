// The input sizes of a sweep.
#pragma once

#include "detector/cli/running/arguments.h"

#include <cstdint>

namespace spawnsan::cli {

/// Reads `16,24,32`, `16..1024` (which doubles) or a mixture. Returns them ascending. Throws
/// std::runtime_error.
std::vector<std::int64_t> parseSizes(std::string_view list);

bool mentionsSize(const Arguments &arguments);

/// Puts the size in place of each `{}`.
Arguments withSize(Arguments arguments, std::int64_t size);

} // namespace spawnsan::cli

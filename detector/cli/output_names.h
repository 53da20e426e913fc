// Checks the names that the user gave for reports, before anything is removed or written.
#pragma once

#include "detector/cli/running/arguments.h"

namespace spawnsan::cli {

/// Throws std::runtime_error if a name is given twice, or is that of an input: in `--json a.c b.c` the
/// report's name was forgotten, and a.c must survive that.
void requireFilesOfTheirOwn(const Arguments &outputs, const Arguments &inputs);

} // namespace spawnsan::cli

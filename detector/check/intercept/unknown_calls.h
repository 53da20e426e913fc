// Lists the functions that parallel code hands pointers to, and that are neither instrumented nor modelled.
#pragma once

#include <string>
#include <vector>

namespace spawnsan {

/// A line for each. There are none without the `verbose` option.
std::vector<std::string> describeUnknownCalls();

} // namespace spawnsan

// Code that plain Clang or GCC built runs on this runtime too, since two runtimes would not know each other's
// teams and locks. The mode defines these.
#pragma once

#include <cstdint>

namespace spawnsan::openmp {

enum class PrebuiltConstruct : std::uint8_t {
  None,
  Region,
  Worksharing, ///< It gives out work in the caller's team.
};

/// The code at `caller` starts one.
void notePrebuilt(PrebuiltConstruct construct, const void *caller);
/// Whether the program is in a call whose effects are known without running it in parallel.
bool isInModelledCall();

} // namespace spawnsan::openmp

// Reads the map that a linker writes: GNU ld's, gold's or LLD's.
#pragma once

#include <string>
#include <string_view>

namespace spawnsan::driver {

/// The contents of kUncheckedObjectsSection. Empty for a map in another format.
std::string uncheckedObjectsIn(std::string_view map);

} // namespace spawnsan::driver

// Object files and programs outlive the SpawnSan that compiled them, so each says what it expects.
#pragma once

#include <cstdint>

namespace spawnsan {

/// Raise it in any release that changes a hook, or what compiled code knows of the state, shadow or site
/// tables.
inline constexpr std::uint32_t kAbiVersion = 2;

} // namespace spawnsan

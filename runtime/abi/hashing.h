#pragma once

#include <cstdint>

namespace spawnsan {

/// Multiplying by it spreads neighbouring numbers over the high bits.
inline constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

} // namespace spawnsan

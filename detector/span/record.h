// How profiled processes encode their results for `spawnsan profile`.
#pragma once

#include "detector/span/profile.h"

#include <string_view>

namespace spawnsan::span {

/// A process sends this as it starts, and its profile as it exits.
inline constexpr std::string_view kStartRecord = "started\n";

std::string encodeProfile(const Profile &profile);

/// Throws std::runtime_error for what this version did not write.
Profile decodeProfile(std::string_view record);

} // namespace spawnsan::span

// Cilkscale's CSV columns.
#pragma once

#include "detector/span/profile.h"

#include <string_view>

namespace spawnsan::span {

inline constexpr std::string_view kCsvHeadings =
    "tag,work (seconds),span (seconds),parallelism,burdened_span (seconds),burdened_parallelism";

/// The five columns after the tag, each with a comma before it.
std::string csvCells(const Measures &measures, int significantDigits);

/// One cell, which a spreadsheet shows as text.
std::string csvText(std::string_view text);

} // namespace spawnsan::span

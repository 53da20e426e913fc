// Parses JSON that a file or another process supplied.
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

namespace spawnsan::report {

/// No format of ours comes near this.
inline constexpr unsigned kMaxJsonDepth = 64;

inline bool nestsWithin(const nlohmann::json &json, unsigned levels) {
  const auto fits = [&](const nlohmann::json &element) { return nestsWithin(element, levels - 1); };
  return !json.is_structured() || (levels != 0 && std::all_of(json.begin(), json.end(), fits));
}

/// The library parses to any depth, but copies, compares and prints by recursion, which would overflow the
/// stack. Throws nlohmann::json::exception.
inline nlohmann::json parseJson(std::string_view text) {
  nlohmann::json json = nlohmann::json::parse(text);
  if (!nestsWithin(json, kMaxJsonDepth))
    throw nlohmann::json::other_error::create(
        501, "it is nested more than " + std::to_string(kMaxJsonDepth) + " levels deep", nullptr);
  return json;
}

} // namespace spawnsan::report

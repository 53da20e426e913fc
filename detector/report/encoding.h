// Paths and source text are bytes, and are read as UTF-8. What is not valid shows as U+FFFD.
#pragma once

#include <string>
#include <string_view>

namespace spawnsan::report {

/// Valid UTF-8 for people to read. Valid input is unchanged.
std::string toUtf8(std::string_view bytes);

std::u32string charactersOf(std::string_view bytes);
std::string encodeUtf8(std::u32string_view characters);

/// Valid UTF-8 with one character for each byte, from which `unpackBytes` recovers them exactly.
std::string packBytes(std::string_view bytes);
std::string unpackBytes(std::string_view packed);

} // namespace spawnsan::report

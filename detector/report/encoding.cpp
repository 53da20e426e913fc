#include "detector/report/encoding.h"

#include <filesystem>
#include <nlohmann/json.hpp>

namespace spawnsan::report {

std::string toUtf8(std::string_view bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', /*ensure_ascii=*/false, json::error_handler_t::replace));
}

// A path is the standard library's converter between Unicode's encodings, and heeds no locale.
std::u32string charactersOf(std::string_view bytes) {
  return std::filesystem::path(toUtf8(bytes)).u32string();
}

std::string encodeUtf8(std::u32string_view characters) { return std::filesystem::path(characters).string(); }

std::string packBytes(std::string_view bytes) {
  std::u32string characters;
  for (const char byte : bytes) characters += static_cast<unsigned char>(byte);
  return encodeUtf8(characters);
}

std::string unpackBytes(std::string_view packed) {
  const std::u32string characters = charactersOf(packed);
  return {characters.begin(), characters.end()};
}

} // namespace spawnsan::report

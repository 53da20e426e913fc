// What a line of source says to SpawnSan. The compiler stores that in the site tables, and a checked program
// reads the sources again to find its own checkout, so the two must agree.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spawnsan {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// FNV-1a. Users store what it gives, and std::hash may change with the library.
constexpr std::uint64_t stableHash(std::string_view bytes) {
  std::uint64_t hash = 14695981039346656037U;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 1099511628211U;
  return hash;
}

/// Never zero.
constexpr std::uint32_t shortHash(std::string_view bytes) {
  const std::uint64_t hash = stableHash(bytes);
  return std::max(static_cast<std::uint32_t>(hash ^ (hash >> 32)), 1U);
}

/// Takes LF, CRLF and a lone CR as the end of a line, as Clang does.
inline std::vector<std::string_view> splitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

struct ScannedLine {
  std::string code; ///< Without spaces.
  std::string comments;
};

enum class Quotes : std::uint8_t {
  MayBeEscaped,
  AllCount, ///< Even `\"` and `'"'` start or end a string. Baselines of version 1 were made so.
};

inline ScannedLine scanLine(std::string_view text, Quotes quotes = Quotes::MayBeEscaped) {
  ScannedLine line;
  bool isInString = false;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  while (!text.empty()) {
    std::size_t length = 1;
    if (!isInString && (text.starts_with("//") || text.starts_with("/*"))) {
      length = text[1] == '/' ? text.size() : std::min(text.find("*/", 2), text.size()) + 2;
      line.comments += text.substr(0, length);
    } else {
      if (text.front() == '"') isInString = !isInString;
      if (quotes == Quotes::MayBeEscaped && text.front() == '\\') length = 2;
      if (quotes == Quotes::MayBeEscaped && !isInString && text.starts_with("'\"'")) length = 3;
      if (text.front() != ' ' && text.front() != '\t') line.code += text.substr(0, length);
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return line;
}

inline bool startsIgnoreComment(std::string_view text) {
  if (!text.starts_with("//") && !text.starts_with("/*")) return false;
  text.remove_prefix(2);
  for (const std::string_view word : {"spawnsan:", "ignore"}) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    if (!text.starts_with(word)) return false;
    text.remove_prefix(word.size());
  }
  return text.empty() || std::string_view(" \t*:,;.(").find(text.front()) != std::string_view::npos;
}

struct LineFacts {
  std::uint32_t codeHash = 0; ///< Zero if there is no such line.
  /// `spawnsan: ignore` starts a comment on the line, or one that stands alone on the line above.
  bool isIgnored = false;
};

/// The first line has number 1.
inline LineFacts factsOfLine(std::span<const std::string_view> lines, unsigned number) {
  if (number == 0 || number > lines.size()) return {};
  const ScannedLine line = scanLine(lines[number - 1]);
  const ScannedLine above = number > 1 ? scanLine(lines[number - 2]) : ScannedLine{};
  bool isIgnored = above.code.empty() && startsIgnoreComment(above.comments);
  for (std::string_view rest = line.comments; !rest.empty(); rest.remove_prefix(1))
    isIgnored |= startsIgnoreComment(rest);
  return {shortHash(line.code), isIgnored};
}

} // namespace spawnsan

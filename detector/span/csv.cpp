#include "detector/span/csv.h"

#include <array>
#include <charconv>

namespace spawnsan::span {

std::string csvCells(const Measures &measures, int significantDigits) {
  std::string cells;
  for (const double value : {measures.work, measures.span, measures.parallelism(), measures.burdenedSpan,
                             measures.burdenedParallelism()}) {
    // Unlike printf, this does not take a decimal comma from the program's locale.
    std::array<char, 32> digits{};
    std::to_chars(digits.begin(), digits.end() - 1, value, std::chars_format::general, significantDigits);
    cells += ',' + std::string(digits.data());
  }
  return cells;
}

std::string csvText(std::string_view text) {
  // A spreadsheet runs a formula even in quotes. An apostrophe makes it text.
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const std::string guard = first != std::string_view::npos && text.find_first_of("=+-@") == first ? "'" : "";
  // Some take a semicolon or a tab to start a new cell.
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos) return guard + std::string(text);
  std::string quoted = '"' + guard;
  for (const char character : text) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

} // namespace spawnsan::span

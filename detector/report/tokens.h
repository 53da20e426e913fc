// Splits C or C++ into tokens. Macros are not expanded, since advice is about the text that the user wrote.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spawnsan::report {

/// Each one points into the text, and so also says where it is.
using Tokens = std::span<const std::string_view>;

/// A `#pragma omp` is one token. Comments and all other directives are dropped.
std::vector<std::string_view> tokenise(std::string_view text);

inline bool isPragma(std::string_view token) { return token.starts_with('#'); }
/// What follows `#pragma omp`. Nothing for another token.
std::vector<std::string_view> wordsOf(std::string_view pragma);
/// Whether one of these is among its words, outside the brackets of its clauses.
bool pragmaHas(std::string_view pragma, std::initializer_list<std::string_view> words);

bool isName(std::string_view token);
bool isOneOf(std::string_view token, std::initializer_list<std::string_view> choices);
/// An empty token for an index that is out of range at either end.
inline std::string_view tokenAt(Tokens tokens, std::size_t index) {
  return index < tokens.size() ? tokens[index] : std::string_view();
}

/// The index of the bracket that matches the one at `index`, or else `tokens.size()`.
std::size_t partnerOf(Tokens tokens, std::size_t index);

/// From the first token to the last, with all that is between them.
std::string_view textOf(Tokens tokens);

} // namespace spawnsan::report

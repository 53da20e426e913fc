#include "detector/report/tokens.h"

#include "runtime/abi/source_lines.h"

#include <algorithm>
#include <cctype>

namespace spawnsan::report {
namespace {

bool isDigit(char byte) { return byte >= '0' && byte <= '9'; }

bool isNameByte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || (byte & 0x80) != 0;
}

std::size_t lengthThrough(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

std::size_t blankLength(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return lengthThrough(text, "*/", 2);
  if (text.starts_with(kByteOrderMark)) return kByteOrderMark.size();
  return std::isspace(static_cast<unsigned char>(text[0])) != 0 || text[0] == '\\' ? 1 : 0;
}

std::size_t quotedLength(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && text[length] != text[0] && text[length] != '\n')
    length += text[length] == '\\' ? 2 : 1;
  return std::min(length + 1, text.size());
}

std::size_t directiveLength(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && text[length] != '\n') {
    const std::string_view rest = text.substr(length);
    if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n"))
      length += lengthThrough(rest, "\n", 0);
    else
      length += rest[0] == '"' ? std::max<std::size_t>(quotedLength(rest.substr(0, rest.find('\n'))), 1)
                               : std::max<std::size_t>(blankLength(rest), 1);
  }
  return length;
}

std::size_t tokenLength(std::string_view text) {
  if (text[0] == '#') return directiveLength(text);
  if (text[0] == '"' || text[0] == '\'') return quotedLength(text);
  if (text.starts_with("R\""))
    return lengthThrough(text, ')' + std::string(text.substr(2, text.find('(') - 2)) + '"', 2);
  if (isNameByte(text[0])) {
    const auto continues = [&](char byte) {
      return isNameByte(byte) || (isDigit(text[0]) && (byte == '.' || byte == '\''));
    };
    return std::ranges::find_if_not(text, continues) - text.begin();
  }
  for (const std::string_view symbol : {"<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
                                        "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::"})
    if (text.starts_with(symbol)) return symbol.size();
  return 1;
}

std::string_view takeToken(std::string_view &text) {
  while (!text.empty() && blankLength(text) != 0) text.remove_prefix(blankLength(text));
  const std::string_view token = text.substr(0, text.empty() ? 0 : tokenLength(text));
  text.remove_prefix(token.size());
  return token;
}

/// Leaves the directive's words, if it is OpenMP's.
bool takePragmaOmp(std::string_view &directive) {
  if (!isPragma(directive)) return false;
  directive.remove_prefix(1);
  return takeToken(directive) == "pragma" && takeToken(directive) == "omp";
}

} // namespace

std::vector<std::string_view> tokenise(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (std::string_view token; !(token = takeToken(text)).empty();)
    if (std::string_view rest = token; !isPragma(token) || takePragmaOmp(rest)) tokens.push_back(token);
  return tokens;
}

std::vector<std::string_view> wordsOf(std::string_view pragma) {
  std::vector<std::string_view> words;
  if (takePragmaOmp(pragma))
    for (std::string_view word; !(word = takeToken(pragma)).empty();) words.push_back(word);
  return words;
}

bool pragmaHas(std::string_view pragma, std::initializer_list<std::string_view> words) {
  const std::vector<std::string_view> all = wordsOf(pragma);
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (isOneOf(all[index], words)) return true;
    if (all[index] == "(") index = partnerOf(all, index);
  }
  return false;
}

bool isName(std::string_view token) { return !token.empty() && isNameByte(token[0]) && !isDigit(token[0]); }

bool isOneOf(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

std::size_t partnerOf(Tokens tokens, std::size_t index) {
  const bool goesForward = isOneOf(tokenAt(tokens, index), {"(", "[", "{"});
  for (int depth = 0; index < tokens.size(); goesForward ? ++index : --index) {
    if (isOneOf(tokens[index], {"(", "[", "{"})) ++depth;
    if (isOneOf(tokens[index], {")", "]", "}"})) --depth;
    if (depth == 0) return index;
  }
  return tokens.size();
}

std::string_view textOf(Tokens tokens) {
  return tokens.empty() ? std::string_view() : std::string_view(tokens.front().begin(), tokens.back().end());
}

} // namespace spawnsan::report

#include "detector/report/edits.h"

#include <algorithm>

namespace spawnsan::report {
namespace {

std::string indentOf(std::string_view line) {
  return std::string(line.substr(0, line.find_first_not_of(" \t")));
}

bool isCommentLine(std::string_view line) {
  line.remove_prefix(indentOf(line).size());
  return line.starts_with("//") || (line.starts_with("/*") && line.find("*/") == line.size() - 2);
}

bool isScope(const Statement *statement) {
  return statement->dealsWork() || pragmaHas(statement->tokens.front(), {"parallel", "teams"});
}

std::optional<Scope> scopeOf(std::span<const Frame> frames, Outlines &outlines) {
  for (const Frame &frame : frames) {
    if (frame.library) continue;
    Nest nest = outlines.nestAt(frame.position);
    if (std::ranges::any_of(nest, isScope)) return Scope{&outlines.of(frame.position), std::move(nest)};
  }
  return std::nullopt;
}

} // namespace

Edit replacing(const Outline &file, std::string_view old, std::string text) {
  return {file.positionOf(old.begin()), file.positionOf(old.end()), std::move(text)};
}

Edit linesBefore(const Outline &file, std::string_view token, const std::vector<std::string> &lines,
                 std::string_view model) {
  const std::string indent = indentOf(file.line(file.positionOf(model.begin()).line));
  std::string text;
  for (const std::string &line : lines) text += (line.empty() ? "" : indent + line) + file.lineEnd();
  SourcePosition place = file.positionOf(token.begin());
  const std::string ownIndent = indentOf(file.line(place.line));
  if (place.column != ownIndent.size() + 1) return {place, place, file.lineEnd() + text + ownIndent};
  place.column = 1;
  while (place.line > 1 && isCommentLine(file.line(place.line - 1))) --place.line;
  return {place, place, text};
}

std::vector<Edit> addingClauses(const Outline &file, std::string_view pragma, const std::string &clauses,
                                const std::vector<std::string> &variables) {
  const std::vector<std::string_view> words = wordsOf(pragma);
  std::vector<Edit> edits{replacing(file, words.back().substr(words.back().size()), ' ' + clauses)};
  for (std::size_t index = 1; index + 1 < words.size(); ++index) {
    if (words[index] != "shared" || words[index + 1] != "(") continue;
    const std::size_t closer = std::min(partnerOf(words, index + 1), words.size() - 1);
    std::string kept;
    bool dropsOne = false;
    for (std::size_t item = index + 2; item < closer; ++item) {
      if (std::ranges::count(variables, words[item]) != 0)
        dropsOne = true;
      else if (words[item] != ",")
        kept += (kept.empty() ? "" : ", ") + std::string(words[item]);
    }
    if (dropsOne)
      edits.push_back(replacing(file, {words[index - 1].end(), words[closer].end()},
                                kept.empty() ? "" : " shared(" + kept + ')'));
  }
  return edits;
}

std::optional<Scope> scopeOf(const Races &races, Outlines &outlines) {
  std::optional<Scope> common;
  for (const Race *race : races) {
    for (const Access *access : {&race->first, &race->second}) {
      const std::optional<Scope> scope = scopeOf(framesInside(*race, *access), outlines);
      if (!scope) return std::nullopt;
      if (!common) common = scope;
      common->nest.erase(std::ranges::mismatch(common->nest, scope->nest).in1, common->nest.end());
    }
  }
  if (!common) return std::nullopt;
  Nest &nest = common->nest;
  // A `simd` loop inside another construct does not keep that one's threads apart.
  const auto isInnerSimd = [&] {
    return tokenAt(wordsOf(common->keyword()), 0) == "simd" && std::ranges::count_if(nest, isScope) > 1;
  };
  while (!nest.empty() && (!isScope(nest.back()) || isInnerSimd())) nest.pop_back();
  return nest.empty() ? std::nullopt : common;
}

bool mentions(Tokens tokens, std::size_t index, std::string_view variable) {
  return tokens[index] == variable && !isOneOf(tokenAt(tokens, index - 1), {".", "->"});
}

std::string nameInSource(const Object &variable) {
  return variable.name.substr(variable.name.find_last_of(":.") + 1);
}

std::optional<Declaration> declarationOf(const Object &variable, Outlines &outlines) {
  Nest nest = outlines.nestAt(variable.position);
  if (nest.empty() || nest.back()->kind != Statement::Kind::Plain || nest.back()->tokens.back() != ";")
    return std::nullopt;
  const Tokens tokens = nest.back()->tokens;
  const std::size_t name = std::ranges::find(tokens, nameInSource(variable)) - tokens.begin();
  const std::size_t names =
      std::ranges::find_if_not(tokens,
                               [](std::string_view token) { return isName(token) || token == "::"; }) -
      tokens.begin();
  const std::size_t first = tokens[0] == "static" ? 1 : 0;
  if (names < first + 2 || !isOneOf(tokenAt(tokens, names), {"=", ",", ";"}) ||
      !isOneOf(tokenAt(tokens, name + 1), {"=", ",", ";"}) ||
      (name + 1 != names && tokenAt(tokens, name - 1) != ","))
    return std::nullopt;
  return Declaration{std::move(nest), tokens.subspan(first, names - 1 - first), name};
}

} // namespace spawnsan::report

// The pieces that remedies are made of. Edits keep to the file's indentation and line ends.
#pragma once

#include "detector/report/remedies.h"

namespace spawnsan::report {

/// `old` points into the file.
Edit replacing(const Outline &file, std::string_view old, std::string text);

/// Whole lines before the token and the comments above it, indented as the line of `model` is.
Edit linesBefore(const Outline &file, std::string_view token, const std::vector<std::string> &lines,
                 std::string_view model);

/// Appends the clauses to a pragma, and takes the variables that they name out of its `shared` clauses.
std::vector<Edit> addingClauses(const Outline &file, std::string_view pragma, const std::string &clauses,
                                const std::vector<std::string> &variables);

/// A parallel loop or an OpenMP construct that can have variables of its own.
struct Scope {
  const Outline *file;
  Nest nest; ///< It is the last of these.

  [[nodiscard]] const Statement &statement() const { return *nest.back(); }
  [[nodiscard]] std::string_view keyword() const { return statement().tokens.front(); }
};

/// The innermost that holds all the accesses, or the calls that lead to them.
std::optional<Scope> scopeOf(const Races &races, Outlines &outlines);

/// Whether the token names the variable, and not a member of something else.
bool mentions(Tokens tokens, std::size_t index, std::string_view variable);

/// The name of a variable in its own scope.
std::string nameInSource(const Object &variable);

struct Declaration {
  Nest nest;
  Tokens type; ///< Without `static`.
  std::size_t nameIndex;
};

/// Nothing unless a statement declares it with no `*`, `&` or brackets.
std::optional<Declaration> declarationOf(const Object &variable, Outlines &outlines);

} // namespace spawnsan::report

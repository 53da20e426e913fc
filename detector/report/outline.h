// How the statements of a source file nest. It is read without the compiler, so a macro can mislead it: what
// is built on it is advice, and never decides a verdict.
#pragma once

#include "detector/report/model.h"
#include "detector/report/tokens.h"

#include <map>

namespace spawnsan::report {

struct Statement {
  enum class Kind : std::uint8_t {
    Plain, ///< Also a declaration or a function. Its children are the braces in it.
    Block,
    Loop,
    Branch,
    Pragma, ///< Its child is the statement that it governs, if there is one.
  };

  Kind kind = Kind::Plain;
  Tokens tokens; ///< Never empty.
  std::vector<Statement> children{};

  /// The tokens before its first child.
  [[nodiscard]] Tokens head() const {
    return children.empty() ? tokens : tokens.first(children.front().tokens.data() - tokens.data());
  }
  /// Whether it is a loop whose iterations are parallel, or a pragma that deals out work to a team.
  [[nodiscard]] bool dealsWork() const;
};

/// Statements that lie in each other, the outermost first.
using Nest = std::vector<const Statement *>;

class Outline {
public:
  /// A file that cannot be read has no statements.
  explicit Outline(const SourcePosition &file);
  Outline(const Outline &) = delete;
  Outline &operator=(const Outline &) = delete;

  [[nodiscard]] Nest nestAt(const SourcePosition &position) const;
  /// `byte` points into a token of this file, or just past one.
  [[nodiscard]] SourcePosition positionOf(const char *byte) const;
  /// Without its end. The first has number 1.
  [[nodiscard]] std::string_view line(unsigned number) const { return lines_.at(number - 1); }
  [[nodiscard]] const char *lineEnd() const {
    return text_.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  }

private:
  SourcePosition file_;
  std::string text_;
  std::vector<std::string_view> lines_;
  std::vector<std::string_view> tokens_;
  std::vector<Statement> statements_;
};

/// Reads each file once.
class Outlines {
public:
  const Outline &of(const SourcePosition &position);
  Nest nestAt(const SourcePosition &position) { return of(position).nestAt(position); }

private:
  std::map<std::string, Outline> files_;
};

} // namespace spawnsan::report

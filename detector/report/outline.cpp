#include "detector/report/outline.h"

#include "detector/report/files.h"
#include "detector/report/paths.h"
#include "runtime/abi/source_lines.h"

#include <algorithm>

namespace spawnsan::report {
namespace {

using Kind = Statement::Kind;

/// Deeper statements are taken for plain ones, which bounds the recursion.
constexpr unsigned kMostNesting = 200;

bool isCilkFor(std::string_view token) { return isOneOf(token, {"cilk_for", "_Cilk_for"}); }

bool standsAlone(std::string_view pragma) {
  return pragmaHas(pragma, {"barrier", "taskwait", "taskyield", "flush", "threadprivate", "declare", "end",
                            "cancel", "cancellation", "requires", "depobj", "scan"});
}

class Parser {
public:
  explicit Parser(Tokens tokens) : tokens_(tokens) {}

  std::vector<Statement> readFile() {
    std::vector<Statement> statements;
    while (next_ < tokens_.size()) statements.push_back(read(0));
    return statements;
  }

private:
  [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const { return tokenAt(tokens_, next_ + ahead); }
  [[nodiscard]] bool isAtEndOfBlock() const { return peek().empty() || peek() == "}"; }

  bool accept(std::string_view token) {
    if (peek() != token) return false;
    ++next_;
    return true;
  }

  void skipBrackets() {
    if (peek() == "(") next_ = std::min(partnerOf(tokens_, next_) + 1, tokens_.size());
  }

  void readChild(Statement &parent, unsigned depth) {
    if (!isAtEndOfBlock()) parent.children.push_back(read(depth + 1));
  }

  /// Takes at least one token.
  Statement read(unsigned depth) {
    const std::size_t start = next_;
    Statement statement;
    if (depth < kMostNesting) statement.kind = readParts(statement, depth);
    next_ = std::max(next_, start + 1);
    statement.tokens = tokens_.subspan(start, next_ - start);
    return statement;
  }

  Kind readParts(Statement &statement, unsigned depth) {
    const std::string_view first = peek();
    if (accept("{")) {
      while (!isAtEndOfBlock()) readChild(statement, depth);
      accept("}");
      return Kind::Block;
    }
    if (isPragma(first)) {
      ++next_;
      if (!standsAlone(first)) readChild(statement, depth);
      return Kind::Pragma;
    }
    if (accept("do")) {
      readChild(statement, depth);
      if (accept("while")) skipBrackets();
      accept(";");
      return Kind::Loop;
    }
    if (isOneOf(first, {"if", "switch", "for", "while"}) || isCilkFor(first)) {
      ++next_;
      accept("constexpr");
      skipBrackets();
      readChild(statement, depth);
      if (first == "if" && accept("else")) readChild(statement, depth);
      return isOneOf(first, {"if", "switch"}) ? Kind::Branch : Kind::Loop;
    }
    readPlain(statement, depth);
    return Kind::Plain;
  }

  void readPlain(Statement &statement, unsigned depth) {
    const bool isLabel = peek() == "case" || peek(1) == ":";
    bool isExpression = false;
    for (int brackets = 0; !isAtEndOfBlock() && !isPragma(peek());) {
      if (peek() == "{") {
        readChild(statement, depth);
        if (brackets <= 0 && !isExpression && !isOneOf(peek(), {";", ","})) return;
        continue;
      }
      const std::string_view token = tokens_[next_++];
      if (isOneOf(token, {"(", "["})) ++brackets;
      if (isOneOf(token, {")", "]"})) --brackets;
      if (brackets > 0) continue;
      if (token == ";" || (isLabel && token == ":")) return;
      isExpression |= isOneOf(token, {"=", "return"});
    }
  }

  Tokens tokens_;
  std::size_t next_ = 0;
};

} // namespace

bool Statement::dealsWork() const {
  return isCilkFor(tokens.front()) ||
         pragmaHas(tokens.front(), {"for", "taskloop", "simd", "distribute", "loop", "sections"});
}

Outline::Outline(const SourcePosition &file)
    : file_(file), text_(readRegularFile(pathOf(file)).value_or("")), lines_(splitLines(text_)),
      tokens_(tokenise(text_)), statements_(Parser(tokens_).readFile()) {}

Nest Outline::nestAt(const SourcePosition &position) const {
  if (position.line == 0 || position.line > lines_.size()) return {};
  const std::string_view text = line(position.line);
  const std::size_t indent = std::min(text.find_first_not_of(" \t"), text.size());
  const char *byte =
      text.data() + std::clamp<std::size_t>(std::max(position.column, 1U) - 1, indent, text.size());
  Nest nest;
  for (const std::vector<Statement> *level = &statements_;; level = &nest.back()->children) {
    const auto found = std::ranges::upper_bound(
        *level, byte, {}, [](const Statement &each) { return each.tokens.back().end(); });
    if (found == level->end() || byte < found->tokens.front().begin()) return nest;
    nest.push_back(&*found);
  }
}

SourcePosition Outline::positionOf(const char *byte) const {
  const auto next = std::ranges::upper_bound(lines_, byte, {}, &std::string_view::data);
  return {file_.file, file_.directory, static_cast<unsigned>(next - lines_.begin()),
          static_cast<unsigned>(byte - next[-1].data() + 1)};
}

const Outline &Outlines::of(const SourcePosition &position) {
  return files_.try_emplace(pathOf(position).lexically_normal(), position).first->second;
}

} // namespace spawnsan::report

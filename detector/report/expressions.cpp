#include "detector/report/expressions.h"

#include "detector/report/race_id.h"
#include "detector/report/source_text.h"

#include <algorithm>

namespace spawnsan::report {
namespace {

constexpr std::size_t kLongestExpression = 60;

bool isAssignment(std::string_view token) {
  return token.ends_with('=') && !isOneOf(token, {"==", "!=", "<=", ">="});
}

bool isStep(std::string_view token) { return token == "++" || token == "--"; }
bool endsOperand(std::string_view token) { return isName(token) || token == "]" || token == ")"; }

/// Where the chain of subscripts, calls and members that ends at `last` begins.
std::size_t startOfOperand(Tokens tokens, std::size_t last) {
  while (last < tokens.size()) {
    if (isOneOf(tokens[last], {"]", ")"})) {
      last = partnerOf(tokens, last);
      const std::string_view before = tokenAt(tokens, last - 1);
      const bool followsCondition = before == ")" && tokenAt(tokens, last) == "(";
      if (last == tokens.size() || !endsOperand(before) || followsCondition ||
          isOneOf(before, {"return", "else"}))
        break;
      --last;
    } else if (last >= 2 && isOneOf(tokens[last - 1], {".", "->", "::"})) {
      last -= 2;
    } else {
      break;
    }
  }
  return last;
}

/// Just past the operand that begins at `first`. It takes members only if asked to.
std::size_t endOfOperand(Tokens tokens, std::size_t first, bool takesMembers) {
  while (tokenAt(tokens, first) == "*") ++first;
  std::size_t end = (tokenAt(tokens, first) == "(" ? partnerOf(tokens, first) : first) + 1;
  while (tokenAt(tokens, end) == "[" || (takesMembers && isOneOf(tokenAt(tokens, end), {".", "->"})))
    end = tokens[end] == "[" ? partnerOf(tokens, end) + 1 : end + 2;
  return end;
}

/// Clang places a store at its operator, a member at its name, and any other load at its start.
Tokens operandAt(Tokens tokens, std::size_t index) {
  const std::string_view token = tokenAt(tokens, index);
  std::size_t first = index;
  std::size_t end = 0;
  if (isAssignment(token) || (isStep(token) && endsOperand(tokenAt(tokens, index - 1)))) {
    first = startOfOperand(tokens, index - 1);
    end = index;
    while (!isStep(token) && tokenAt(tokens, first - 1) == "*") --first;
  } else if (isStep(token) || token == "*") {
    first += isStep(token) ? 1 : 0;
    end = endOfOperand(tokens, first, /*takesMembers=*/true);
  } else if (token == "(" || (isName(token) && tokenAt(tokens, index + 1) != "(")) {
    first = startOfOperand(tokens, index);
    end = endOfOperand(tokens, index, /*takesMembers=*/false);
  }
  return first < end && end <= tokens.size() ? tokens.subspan(first, end - first) : Tokens();
}

bool startsWith(Tokens tokens, Tokens prefix) {
  return tokens.size() >= prefix.size() && std::ranges::equal(tokens.first(prefix.size()), prefix);
}

bool contains(Tokens tokens, Tokens part) { return !std::ranges::search(tokens, part).empty(); }

/// Whether `x = x OPERATION operand` still means `x OPERATION= operand`.
bool bindsTighter(Tokens operand, std::string_view operation) {
  for (std::size_t index = 0; index < operand.size(); ++index) {
    const std::string_view token = operand[index];
    if (isOneOf(token, {"(", "["}))
      index = partnerOf(operand, index);
    else if (isOneOf(token, {"?", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "|", "^", "&&", "||"}) ||
             (isOneOf(token, {"+", "-"}) && operation != "+") ||
             (isOneOf(token, {"/", "%"}) && operation == "*"))
      return false;
  }
  return true;
}

std::optional<Update> arithmetic(const Statement &statement, Tokens target, std::string_view symbol,
                                 Tokens operand) {
  if (!isOneOf(symbol, {"+", "-", "*", "&", "|", "^"}) || operand.empty() || contains(operand, target))
    return std::nullopt;
  return Update{&statement, target, symbol == "-" ? "+" : symbol, textOf(operand), symbol == "-"};
}

/// `x = x + e`, `x = e + x` or `x = max(x, e)`.
std::optional<Update> asAssignedUpdate(const Statement &statement, Tokens target, Tokens value) {
  if (value.size() < target.size() + 2) return std::nullopt;
  if (startsWith(value, target)) {
    const Tokens operand = value.subspan(target.size() + 1);
    if (!bindsTighter(operand, value[target.size()])) return std::nullopt;
    return arithmetic(statement, target, value[target.size()], operand);
  }
  if (const Tokens front = value.first(value.size() - target.size());
      front.back() == "+" && startsWith(value.last(target.size()), target) && bindsTighter(front, "+"))
    return arithmetic(statement, target, "+", front.first(front.size() - 1));
  if (value[1] == "::") value = value.subspan(2);
  const bool isMax = isOneOf(tokenAt(value, 0), {"max", "MAX", "fmax", "fmaxf"});
  if ((!isMax && !isOneOf(tokenAt(value, 0), {"min", "MIN", "fmin", "fminf"})) ||
      partnerOf(value, 1) != value.size() - 1 || target.size() != 1 ||
      std::ranges::count(value, target[0]) != 1)
    return std::nullopt;
  const auto own = std::ranges::find(value, target[0]);
  if (!isOneOf(own[-1], {"(", ","}) || !isOneOf(own[1], {")", ","})) return std::nullopt;
  return Update{&statement, target, isMax ? "max" : "min", {}};
}

/// `if (e > x) x = e;`
std::optional<Update> asGuardedUpdate(const Statement &branch) {
  if (branch.tokens[0] != "if" || branch.children.size() != 1 || branch.head().size() < 6)
    return std::nullopt;
  const Statement *body = &branch.children.front();
  if (body->kind == Statement::Kind::Block && body->children.size() == 1) body = &body->children.front();
  const Tokens test = branch.head().subspan(2, branch.head().size() - 3);
  if (body->tokens.size() != test.size() + 1 || body->tokens[1] != "=") return std::nullopt;
  const Tokens target = body->tokens.first(1);
  const Tokens value = body->tokens.subspan(2, test.size() - 2);
  const bool isTargetFirst = test.front() == target[0] && startsWith(test.subspan(2), value);
  if (!isTargetFirst && !(test.back() == target[0] && startsWith(test, value))) return std::nullopt;
  const std::string_view comparison = test[isTargetFirst ? 1 : value.size()];
  if (!isOneOf(comparison, {"<", "<=", ">", ">="}) || contains(value, target)) return std::nullopt;
  return Update{&branch, target, (comparison[0] == '<') == isTargetFirst ? "max" : "min", {}};
}

} // namespace

std::string expressionOf(const Access &access) {
  const SourcePosition position = locationOf(access);
  const std::optional<SourceLine> line = SourceText(position).at(position.line, position.column);
  if (!line || position.column == 0 || access.kind == AccessKind::Free) return {};
  const std::string text = line->before + line->rest;
  const std::vector<std::string_view> tokens = tokenise(text);
  const auto token = std::ranges::find(tokens, text.data() + line->before.size(), &std::string_view::data);
  const Tokens operand = operandAt(tokens, token - tokens.begin());
  // A lone name is a macro, or a reference that says no more than the excerpt does.
  return operand.size() > 1 && textOf(operand).size() <= kLongestExpression ? std::string(textOf(operand))
                                                                            : "";
}

bool isAtomic(const Access &access) {
  if (access.kind == AccessKind::Free) return false;
  for (const Frame &frame : access.stack) {
    if (!frame.library) break;
    if (frame.function.starts_with("std::") && frame.function.find("atomic") < frame.function.find('<'))
      return true;
  }
  const SourcePosition position = locationOf(access);
  const SourceText source(position);
  const std::optional<SourceLine> line = source.at(position.line, position.column);
  if (!line) return false;
  const std::vector<std::string_view> rest = tokenise(line->rest);
  for (const std::string_view prefix : {"atomic_", "__atomic_", "__c11_atomic_", "__sync_"})
    if (tokenAt(rest, 0).starts_with(prefix) && tokenAt(rest, 1) == "(") return true;
  if (pragmaHas(tokenAt(rest, 0), {"atomic"})) return true;
  const std::string above = source.at(position.line - 1).value_or(SourceLine{}).rest;
  const std::string_view pragma = tokenAt(tokenise(above), 0);
  return pragmaHas(pragma, {"atomic"}) && pragmaHas(pragma, {"read"}) == (access.kind == AccessKind::Read);
}

std::optional<Update> asUpdate(const Statement &statement) {
  if (statement.kind == Statement::Kind::Branch) return asGuardedUpdate(statement);
  if (statement.kind != Statement::Kind::Plain || statement.tokens.size() < 3 ||
      statement.tokens.back() != ";")
    return std::nullopt;
  const Tokens tokens = statement.tokens.first(statement.tokens.size() - 1);
  const std::size_t first = isStep(tokens[0]) ? 1 : 0;
  const std::size_t end = endOfOperand(tokens, first, /*takesMembers=*/true);
  if (end > tokens.size()) return std::nullopt;
  const Tokens target = tokens.subspan(first, end - first);
  const std::string_view symbol = tokenAt(tokens, first == 1 ? 0 : end);
  // `*p++` steps the pointer.
  if (isStep(symbol) && target.size() + 1 == tokens.size() && (first == 1 || target[0] != "*"))
    return Update{&statement, target, "+", "1", symbol == "--"};
  if (!isAssignment(symbol)) return std::nullopt;
  const Tokens value = tokens.subspan(end + 1);
  for (std::size_t index = 0; index < value.size(); ++index) {
    if (value[index] == "," || isAssignment(value[index])) return std::nullopt;
    if (isOneOf(value[index], {"(", "["})) index = partnerOf(value, index);
  }
  return symbol == "=" ? asAssignedUpdate(statement, target, value)
                       : arithmetic(statement, target, symbol.substr(0, symbol.size() - 1), value);
}

std::optional<Update> updateOf(const Access &access, const Object &object, Outlines &outlines) {
  const SourcePosition position = locationOf(access);
  const Nest nest = outlines.nestAt(position);
  std::optional<Update> update;
  // An `if` may hold the assignment, with or without braces.
  for (std::size_t level = 1; !update && level <= std::min<std::size_t>(nest.size(), 3); ++level)
    update = asUpdate(*nest[nest.size() - level]);
  if (!update || access.kind != AccessKind::Read)
    return access.kind == AccessKind::Free ? std::nullopt : update;
  // In `a[i] += a[i - 1]`, the read of the operand is no part of the update.
  const std::string expression = expressionOf(access);
  const bool isOfTarget =
      expression.empty() ? update->target.back() == object.name : expression == textOf(update->target);
  return isOfTarget ? update : std::nullopt;
}

} // namespace spawnsan::report

#include "instrumentation/frontend/cilk5_inlets.h"

#include "instrumentation/frontend/diagnostics.h"
#include "instrumentation/frontend/keywords.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetVector.h>

#include <map>

namespace spawnsan {
using namespace clang;

namespace {

using Tokens = ArrayRef<Token>;

/// The index of the first token of this kind that no bracket encloses, or the size.
std::size_t findOutsideBrackets(Tokens tokens, tok::TokenKind kind) {
  int depth = 0;
  for (const auto [index, token] : llvm::enumerate(tokens)) {
    if (depth == 0 && token.is(kind)) return index;
    if (token.isOneOf(tok::l_paren, tok::l_brace, tok::l_square)) ++depth;
    if (token.isOneOf(tok::r_paren, tok::r_brace, tok::r_square)) --depth;
  }
  return tokens.size();
}

void skipPast(Tokens &tokens, tok::TokenKind kind) {
  tokens = tokens.drop_front(std::min(findOutsideBrackets(tokens, kind) + 1, tokens.size()));
}

/// Returns what comes before the first such token, and drops both from `tokens`.
Tokens takeUntil(Tokens &tokens, tok::TokenKind kind) {
  const Tokens taken = tokens.take_front(findOutsideBrackets(tokens, kind));
  skipPast(tokens, kind);
  return taken;
}

SmallVector<Tokens> splitAtCommas(Tokens list) {
  SmallVector<Tokens> items;
  while (!list.empty()) items.push_back(takeUntil(list, tok::comma));
  return items;
}

bool isJustVoid(Tokens tokens) { return tokens.size() == 1 && tokens.front().is(tok::kw_void); }

/// `inlet` and then the start of a declaration.
bool beginsInlet(Tokens tokens) {
  return tokens.size() > 1 && isWord(tokens[0], "inlet") && isNameOrKeyword(tokens[1]);
}

struct Inlet {
  Tokens result;
  SmallVector<Tokens> parameters;
  Tokens body;
  unsigned calls = 0;
};

class ProcedureTranslator {
public:
  ProcedureTranslator(KeywordTable &table, Preprocessor &preprocessor, TokenWriter &out)
      : table_(table), preprocessor_(preprocessor), out_(out) {}

  bool run(Tokens definition, bool mayBeAborted) {
    out_.copy(definition.take_front(findOutsideBrackets(definition, tok::l_brace) + 1));
    const SourceLocation at = locationOf(out_.tokens().back());
    skipPast(definition, tok::l_brace);
    const bool hasInlets = llvm::any_of(llvm::seq(definition.size()), [&](std::size_t index) {
      return beginsInlet(definition.drop_front(index));
    });
    if (hasInlets || mayBeAborted) out_.write("struct __spawnsan_procedure __spawnsan_self ;", at);
    if (hasInlets)
      out_.write(
          "struct Cilk_lockvar_ __spawnsan_inlets __attribute__ ( ( cleanup ( Cilk_unlock ) ) ) = { 0 } ; "
          "__spawnsan_cilk5_enter ( & __spawnsan_self , & __spawnsan_inlets ) ; "
          "Cilk_lock ( & __spawnsan_inlets ) ;",
          at);
    else if (mayBeAborted)
      out_.write("__spawnsan_cilk5_enter ( & __spawnsan_self , 0 ) ;", at);
    translate(definition);
    return isValid_;
  }

private:
  [[nodiscard]] SourceLocation locationOf(const Token &token) const {
    return preprocessor_.getSourceManager().getFileLoc(token.getLocation());
  }

  void refuse(const Token &token, const Twine &message) {
    if (std::exchange(isValid_, false))
      reportError(preprocessor_.getDiagnostics(), locationOf(token), message);
  }

  void translate(Tokens tokens) {
    while (!tokens.empty() && isValid_) {
      const Token &token = tokens.front();
      const bool isMember = out_.tokens().back().isOneOf(tok::period, tok::arrow);
      const auto inlet =
          token.is(tok::identifier) && !isMember ? inlets_.find(token.getIdentifierInfo()) : inlets_.end();
      if (beginsInlet(tokens) && !isMember) {
        readInlet(tokens);
      } else if (inlet != inlets_.end() && tokens.size() > 1 && tokens[1].is(tok::l_paren)) {
        tokens = tokens.drop_front(2);
        writeCall(token, inlet->second, splitAtCommas(takeUntil(tokens, tok::r_paren)));
      } else if (token.is(tok::kw_return) && !expanding_.empty()) {
        tokens = tokens.drop_front();
        writeReturn(takeUntil(tokens, tok::semi), locationOf(token));
      } else {
        out_.copy(token);
        tokens = tokens.drop_front();
      }
    }
  }

  void readInlet(Tokens &tokens) {
    const Token &keyword = tokens.front();
    const Tokens head = takeUntil(tokens, tok::l_paren).drop_front();
    const Tokens parameters = takeUntil(tokens, tok::r_paren);
    if (head.empty() || head.back().isNot(tok::identifier) || tokens.empty() ||
        tokens.front().isNot(tok::l_brace))
      return refuse(keyword, "'inlet' must begin a definition, as in 'inlet void name(int result) { ... }'");
    tokens = tokens.drop_front();
    const Tokens body = takeUntil(tokens, tok::r_brace);
    for (const Token &token : body)
      for (const Keyword &inner : table_.before(token.getLocation()))
        refuse(token, "an inlet cannot use '" + inner.spelling() + "'");
    inlets_[head.back().getIdentifierInfo()] = {
        head.drop_back(), isJustVoid(parameters) ? SmallVector<Tokens>() : splitAtCommas(parameters), body};
  }

  void writeCall(const Token &name, Inlet &inlet, ArrayRef<Tokens> arguments) {
    if (arguments.size() != inlet.parameters.size() || llvm::any_of(arguments, std::mem_fn(&Tokens::empty)))
      return refuse(name, "this inlet takes " + Twine(inlet.parameters.size()) + " argument(s)");
    if (llvm::is_contained(expanding_, &inlet)) return refuse(name, "an inlet cannot call itself");
    if (++inlet.calls > 1 &&
        llvm::any_of(inlet.body, [](const Token &token) { return token.is(tok::kw_static); }))
      return refuse(name,
                    "an inlet with a static variable can have only one call; move the variable out of it");
    const SourceLocation at = locationOf(name);
    const bool isSpawned = !arguments.empty() && !table_.before(arguments[0][0].getLocation()).empty();
    const std::size_t start = out_.tokens().size();
    out_.write("( {", at);
    if (isSpawned) {
      const SourceLocation call = arguments[0][0].getLocation();
      table_.move(call, out_.tokens()[start].getLocation());
      out_.write("unsigned __spawnsan_aborts = __spawnsan_cilk5_aborts ( & __spawnsan_self ) ;", at);
    }
    // All are evaluated before any parameter is declared, since they may use the same names.
    for (const std::size_t index : llvm::reverse(llvm::seq(arguments.size()))) {
      writeDeclarator(inlet.parameters[index], nameOfArgument(index, isSpawned), at);
      out_.write("=", at);
      translate(arguments[index]);
      out_.write(";", at);
    }
    const bool hasValue = !isSpawned && !isJustVoid(inlet.result);
    if (!isJustVoid(inlet.result)) {
      inlet.result.empty() ? out_.write("int", at) : out_.copy(inlet.result);
      out_.write("__spawnsan_inlet_value __attribute__ ( ( unused ) ) ;", at);
    }
    if (isSpawned)
      out_.write("Cilk_lock ( & __spawnsan_inlets ) ; "
                 "if ( __spawnsan_cilk5_wants_child ( & __spawnsan_self , __spawnsan_aborts ) )",
                 at);
    writeBody(inlet, isSpawned, at);
    if (isSpawned) out_.write("Cilk_unlock ( & __spawnsan_inlets ) ;", at);
    if (hasValue) out_.write("__spawnsan_inlet_value ;", at);
    out_.write("} )", at);
  }

  [[nodiscard]] std::string nameOfArgument(std::size_t index, bool isSpawned) const {
    if (isSpawned && index == 0) return kInletResult.str();
    return ("__spawnsan_inlet_" + Twine(expanding_.size()) + "_" + Twine(index)).str();
  }

  /// A variable of the parameter's type. Its name is the last one ahead of any array size or parameter list.
  void writeDeclarator(Tokens parameter, StringRef name, SourceLocation at) {
    std::size_t place = parameter.size() - 1;
    for (std::size_t index = 0; index < parameter.size(); ++index) {
      if (parameter[index].isOneOf(tok::l_square, tok::r_paren)) break;
      if (parameter[index].is(tok::identifier)) place = index;
    }
    out_.copy(parameter.take_front(place));
    Tokens rest = parameter.drop_front(place + 1);
    const bool isArray = !rest.empty() && rest.front().is(tok::l_square);
    if (isArray) {
      rest = rest.drop_front();
      skipPast(rest, tok::r_square);
      out_.write("( *", at);
    }
    name.empty() ? out_.copy(parameter[place]) : out_.write(name, at);
    if (isArray) out_.write(")", at);
    out_.copy(rest);
  }

  void writeBody(const Inlet &inlet, bool isSpawned, SourceLocation at) {
    out_.write("{", at);
    // Each copy has labels of its own.
    llvm::SetVector<StringRef> labels;
    for (const auto [token, next] :
         llvm::zip(inlet.body, llvm::drop_begin(inlet.body, inlet.body.empty() ? 0 : 1))) {
      if (token.is(tok::kw_goto) && next.is(tok::identifier))
        labels.insert(next.getIdentifierInfo()->getName());
      if (token.is(tok::kw_return)) labels.insert(kEnd);
    }
    for (const StringRef label : labels) out_.write(("__label__ " + label + " ;").str(), at);
    for (const auto [index, parameter] : llvm::enumerate(inlet.parameters)) {
      writeDeclarator(parameter, "", at);
      out_.write("= " + nameOfArgument(index, isSpawned) + " ;", at);
    }
    out_.write("{", at);
    expanding_.push_back(&inlet);
    translate(inlet.body);
    expanding_.pop_back();
    out_.write("}", at);
    if (labels.contains(kEnd)) out_.write((kEnd + " : ;").str(), at);
    out_.write("}", at);
  }

  void writeReturn(Tokens value, SourceLocation at) {
    out_.write("do {", at);
    if (!value.empty() && !isJustVoid(expanding_.back()->result)) out_.write("__spawnsan_inlet_value =", at);
    if (!value.empty()) {
      out_.write("(", at);
      translate(value);
      out_.write(") ;", at);
    }
    out_.write(("goto " + kEnd + " ; } while ( 0 ) ;").str(), at);
  }

  static constexpr llvm::StringLiteral kEnd = "__spawnsan_inlet_return";

  KeywordTable &table_;
  Preprocessor &preprocessor_;
  TokenWriter &out_;
  std::map<const IdentifierInfo *, Inlet> inlets_;
  SmallVector<const Inlet *> expanding_;
  bool isValid_ = true;
};

} // namespace

bool translateProcedure(Tokens definition, bool mayBeAborted, KeywordTable &table, Preprocessor &preprocessor,
                        TokenWriter &out) {
  return ProcedureTranslator(table, preprocessor, out).run(definition, mayBeAborted);
}

} // namespace spawnsan

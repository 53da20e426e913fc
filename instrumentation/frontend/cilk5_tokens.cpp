#include "instrumentation/frontend/cilk5_tokens.h"

#include "instrumentation/frontend/cilk5_inlets.h"
#include "instrumentation/frontend/keywords.h"
#include "instrumentation/frontend/token_writer.h"

namespace spawnsan {
using namespace clang;

namespace {

class Cilk5Translator {
public:
  Cilk5Translator(Preprocessor &preprocessor, KeywordTable &table)
      : preprocessor_(preprocessor), table_(table), output_(preprocessor) {}

  void run() {
    preprocessor_.Lex(current_);
    while (current_.isNot(tok::eof)) translateDeclaration();
    table_.attachTo(current_);
    for (const std::vector<Token> &procedure : procedures_) {
      TokenWriter translated(preprocessor_);
      // Parsing the rest would bury the refusal under errors that mean nothing.
      if (!translateProcedure(procedure, hasAborts_, table_, preprocessor_, translated))
        return preprocessor_.EnterToken(current_, /*IsReinject=*/true);
      output_.copy(translated.tokens());
    }
    output_.copy(current_);
    output_.enter(/*seenBefore=*/true);
  }

private:
  /// A procedure's prototype stays in place and its definition moves to the end of the unit. That lets a
  /// procedure spawn one that is defined further down.
  void translateDeclaration() {
    TokenWriter declaration(preprocessor_);
    isProcedure_ = false;
    std::size_t bodyStart = 0;
    int depth = 0;
    bool firstBrace = true;
    while (current_.isNot(tok::eof)) {
      if (current_.is(tok::l_brace) && depth++ == 0) {
        if (std::exchange(firstBrace, false) && previous_.is(tok::r_paren))
          bodyStart = declaration.tokens().size();
      }
      if (current_.is(tok::r_brace)) --depth;
      const bool ends = depth <= 0 && (current_.isOneOf(tok::semi, tok::r_brace) || current_.isAnnotation());
      translateToken(declaration, /*inBody=*/depth > 0);
      if (ends) break;
    }
    if (!isProcedure_ || bodyStart == 0) return output_.copy(declaration.tokens());
    output_.copy(declaration.tokens().take_front(bodyStart));
    output_.write(";", declaration.tokens()[bodyStart].getLocation());
    procedures_.push_back(declaration.tokens().vec());
  }

  void translateToken(TokenWriter &out, bool inBody) {
    const Token token = current_;
    const bool startsStatement = previous_.isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::r_paren,
                                                   tok::colon, tok::kw_else, tok::kw_do) ||
                                 previous_.isAnnotation();
    const bool isMember = previous_.isOneOf(tok::period, tok::arrow);
    const bool isTag = previous_.isOneOf(tok::kw_struct, tok::kw_union, tok::kw_enum);
    const SourceManager &sources = preprocessor_.getSourceManager();
    const bool isUsers =
        token.is(tok::identifier) && !isMember && !sources.isInSystemHeader(token.getLocation());
    const SourceLocation at = sources.getFileLoc(token.getLocation());
    // Reading the next token may queue its keywords, so those of this token are settled first.
    table_.attachTo(token);
    previous_ = token;
    preprocessor_.Lex(current_);

    if (!isUsers) return out.copy(token);
    if (isWord(token, "cilk") && isNameOrKeyword(current_)) {
      isProcedure_ |= !inBody;
      const std::string annotation = ("\"" + kProcedureAnnotation + "\"").str();
      return out.write({"__attribute__", "(", "(", "annotate", "(", annotation, ")", ")", ")"}, at);
    }
    if (isWord(token, "spawn") && isSpawnedCall(inBody))
      return table_.add({Keyword::Spawn, at, /*cilk5=*/true});
    if (inBody && startsStatement && isWord(token, "sync") && current_.is(tok::semi)) {
      const std::size_t start = out.tokens().size();
      out.write("do { } while ( 0 )", at);
      table_.add({Keyword::Sync, at, /*cilk5=*/true});
      return table_.attachTo(out.tokens()[start]);
    }
    if (inBody && isProcedure_ && startsStatement && isWord(token, "abort") && current_.is(tok::semi)) {
      hasAborts_ = true;
      return out.write("__spawnsan_cilk5_abort ( & __spawnsan_self )", at);
    }
    if (!isStorageClass(token, isTag)) out.copy(token);
  }

  /// `spawn (*f)(x)` is a spawn in a procedure; elsewhere `spawn(x)` is a function of that name.
  [[nodiscard]] bool isSpawnedCall(bool inBody) const {
    return isNameOrKeyword(current_) ||
           (inBody && isProcedure_ && current_.isOneOf(tok::l_paren, tok::l_brace));
  }

  /// `shared` and `private` are storage classes that change nothing, unless the program has used the word as
  /// a name of its own.
  bool isStorageClass(const Token &token, bool isTag) {
    if (!isWord(token, "shared") && !isWord(token, "private")) return false;
    if (isTag) return false;
    if (!isNameOrKeyword(current_) || current_.isOneOf(tok::kw___attribute, tok::kw_asm))
      ownNames_.insert(token.getIdentifierInfo());
    return !ownNames_.contains(token.getIdentifierInfo());
  }

  Preprocessor &preprocessor_;
  KeywordTable &table_;
  TokenWriter output_;
  std::vector<std::vector<Token>> procedures_;
  llvm::SmallPtrSet<const IdentifierInfo *, 2> ownNames_;
  Token previous_{};
  Token current_{};
  bool isProcedure_ = false;
  bool hasAborts_ = false;
};

} // namespace

void translateCilk5Unit(Preprocessor &preprocessor, KeywordTable &table) {
  Cilk5Translator(preprocessor, table).run();
}

} // namespace spawnsan

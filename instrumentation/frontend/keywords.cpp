#include "instrumentation/frontend/keywords.h"

#include "instrumentation/frontend/cilk5_tokens.h"
#include "instrumentation/frontend/clang_versions.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

namespace spawnsan {
using namespace clang;

namespace {

constexpr StringRef kKeywordMacros = R"(
#define _Cilk_spawn _Pragma("spawnsan spawn")
#define _Cilk_scope _Pragma("spawnsan scope")
#define _Cilk_for _Pragma("spawnsan for") for
#define _Cilk_sync _Pragma("spawnsan sync") do {} while (0)
)";

// Follows the user's -D options. The driver defines the macro for -fopencilk.
constexpr StringRef kLowerCaseKeywords = R"(
# 1 "<built-in>" 3
#ifdef __spawnsan_opencilk
#ifndef cilk_spawn
#define cilk_spawn _Cilk_spawn
#endif
#ifndef cilk_sync
#define cilk_sync _Cilk_sync
#endif
#ifndef cilk_for
#define cilk_for _Cilk_for
#endif
#ifndef cilk_scope
#define cilk_scope _Cilk_scope
#endif
#endif
)";

constexpr StringRef kImplicitHeaders = R"(
#if __has_include(<spawnsan/reducer_keyword.h>)
#include <spawnsan/reducer_keyword.h>
#endif
#ifdef __cilk_pedigrees__
#include <cilk/cilk_api.h>
#endif
)";

// Comes last among the predefines, so that the pragma's handler goes on to read the main file. Cilk-5 is
// based on C89, in which `cilk main()` is fine. An inlet's `({` is written a token at a time.
constexpr StringRef kCilk5Prelude = R"(
#define __CILK__ 1
#include <spawnsan/cilk5.h>
#pragma clang diagnostic ignored "-Wcompound-token-split-by-macro"
#pragma clang diagnostic warning "-Wimplicit-int"
#pragma clang diagnostic warning "-Wimplicit-function-declaration"
_Pragma("spawnsan cilk5")
)";

class KeywordPragma : public PragmaHandler {
public:
  KeywordPragma(StringRef name, Keyword::Kind kind, KeywordTable &table)
      : PragmaHandler(name), kind_(kind), table_(table) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer introducer, Token & /*name*/) override {
    table_.add({kind_, preprocessor.getSourceManager().getFileLoc(introducer.Loc)});
  }

private:
  Keyword::Kind kind_;
  KeywordTable &table_;
};

class Cilk5Pragma : public PragmaHandler {
public:
  explicit Cilk5Pragma(KeywordTable &table) : PragmaHandler("cilk5"), table_(table) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer /*introducer*/, Token & /*name*/) override {
    preprocessor.DiscardUntilEndOfDirective();
    translateCilk5Unit(preprocessor, table_);
  }

private:
  KeywordTable &table_;
};

/// To OpenCilk these are keywords, so a program may define macros of the same names.
class RedefinableKeywords : public PPCallbacks {
public:
  void MacroDefined(const Token &name, const MacroDirective *macro) override {
    if (llvm::is_contained({"cilk_spawn", "cilk_sync", "cilk_for", "cilk_scope", "cilk_reducer"},
                           name.getIdentifierInfo()->getName()))
      const_cast<MacroInfo *>(macro->getMacroInfo())->setIsAllowRedefinitionsWithoutWarning(true);
  }
};

/// No declaration may come before a module's first line, and preprocessed text may hold the header already.
bool canTakeHeader(Preprocessor &preprocessor) {
  const SourceManager &sources = preprocessor.getSourceManager();
  const FileID main = sources.getMainFileID();
  const auto text = sources.getBufferOrNone(main);
  if (!text || preprocessor.getLangOpts().AsmPreprocessor ||
      text->getBuffer().contains("__spawnsan_reducers_leave"))
    return false;
  Token first;
  Lexer(main, *text, sources, preprocessor.getLangOpts()).LexFromRawLexer(first);
  return first.isNot(tok::raw_identifier) ||
         !llvm::is_contained({"module", "export"}, first.getRawIdentifier());
}

} // namespace

StringRef Keyword::spelling() const {
  switch (kind) {
  case Spawn:
    return cilk5 ? "spawn" : "cilk_spawn";
  case Sync:
    return cilk5 ? "sync" : "cilk_sync";
  case For:
    return "cilk_for";
  case Scope:
    return "cilk_scope";
  }
  llvm_unreachable("unknown keyword");
}

void KeywordTable::attachTo(const Token &token) {
  // Annotations here are other pragmas, such as a loop hint between the keyword and its statement.
  if (waiting_.empty() || token.isAnnotation()) return;
  byToken_[token.getLocation()].append(waiting_);
  tokens_.push_back(token.getLocation());
  waiting_.clear();
}

void KeywordTable::move(SourceLocation from, SourceLocation to) {
  const SmallVector<Keyword, 1> keywords = byToken_.lookup(from);
  byToken_.erase(from);
  byToken_[to] = keywords;
  std::ranges::replace(tokens_, from, to);
}

ArrayRef<Keyword> KeywordTable::before(SourceLocation token) const {
  const auto found = byToken_.find(token);
  return found == byToken_.end() ? ArrayRef<Keyword>() : found->second;
}

bool KeywordTable::anyWithin(SourceRange range) const {
  if (tokens_.empty() || range.isInvalid()) return false;
  const CharSourceRange expanded = sources_.getExpansionRange(range);
  const auto first = llvm::partition_point(tokens_, [&](SourceLocation token) {
    return sources_.isBeforeInTranslationUnit(sources_.getExpansionLoc(token), expanded.getBegin());
  });
  return first != tokens_.end() &&
         !sources_.isBeforeInTranslationUnit(expanded.getEnd(), sources_.getExpansionLoc(*first));
}

std::vector<Keyword> KeywordTable::unclaimed() const {
  std::vector<Keyword> keywords;
  for (const SourceLocation token : tokens_)
    if (!claimed_.contains(token)) llvm::append_range(keywords, before(token));
  return keywords;
}

void installKeywords(Preprocessor &preprocessor, KeywordTable &table, Dialect dialect) {
  preprocessor.AddPragmaHandler("spawnsan", new KeywordPragma("spawn", Keyword::Spawn, table));
  preprocessor.AddPragmaHandler("spawnsan", new KeywordPragma("scope", Keyword::Scope, table));
  preprocessor.AddPragmaHandler("spawnsan", new KeywordPragma("for", Keyword::For, table));
  preprocessor.AddPragmaHandler("spawnsan", new KeywordPragma("sync", Keyword::Sync, table));
  preprocessor.setTokenWatcher([&table](const Token &token) { table.attachTo(token); });

  expandMacrosInAnyInput(preprocessor);
  preprocessor.addPPCallbacks(std::make_unique<RedefinableKeywords>());
  std::string predefines = "# 1 \"<built-in>\" 3" + kKeywordMacros.str() + preprocessor.getPredefines();
  // Files given with -include are read from the predefines too, and may use the keywords.
  predefines.insert(std::min(predefines.find("\n#include \""), predefines.size()),
                    (kLowerCaseKeywords + (canTakeHeader(preprocessor) ? kImplicitHeaders : "")).str());
  if (dialect == Dialect::Cilk5) {
    preprocessor.AddPragmaHandler("spawnsan", new Cilk5Pragma(table));
    predefines += kCilk5Prelude;
  }
  preprocessor.setPredefines(std::move(predefines));
}

} // namespace spawnsan

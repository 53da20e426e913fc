// Finds the Cilk keywords. Each is a macro for a pragma, so Clang parses the serial program; the
// location of the token after the pragma then identifies the statement or call in the AST, through macros
// and in every template instantiation.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <vector>

namespace clang {
class Preprocessor;
class SourceManager;
class Token;
} // namespace clang

namespace spawnsan {

enum class Dialect : std::uint8_t { OpenCilk, Cilk5 };

struct Keyword {
  enum Kind : std::uint8_t { Spawn, Sync, For, Scope };

  Kind kind;
  clang::SourceLocation location; ///< As the user sees it, outside any macro.
  bool cilk5 = false;

  [[nodiscard]] llvm::StringRef spelling() const;
};

class KeywordTable {
public:
  explicit KeywordTable(const clang::SourceManager &sources) : sources_(sources) {}

  void add(const Keyword &keyword) { waiting_.push_back(keyword); }
  /// Attaches the keywords added since the last token to this one.
  void attachTo(const clang::Token &token);
  /// Gives the keywords of one token to another, which has none.
  void move(clang::SourceLocation from, clang::SourceLocation to);

  /// The keywords just before the token at `token`, in source order.
  [[nodiscard]] llvm::ArrayRef<Keyword> before(clang::SourceLocation token) const;
  [[nodiscard]] bool anyWithin(clang::SourceRange range) const;
  [[nodiscard]] bool empty() const { return tokens_.empty(); }

  /// Records that the keywords before `token` were given a meaning or an error.
  void claim(clang::SourceLocation token) { claimed_.insert(token); }
  [[nodiscard]] std::vector<Keyword> unclaimed() const;

private:
  const clang::SourceManager &sources_;
  llvm::SmallVector<Keyword, 2> waiting_;
  llvm::DenseMap<clang::SourceLocation, llvm::SmallVector<Keyword, 1>> byToken_;
  std::vector<clang::SourceLocation> tokens_; ///< In translation order.
  llvm::DenseSet<clang::SourceLocation> claimed_;
};

/// The strings by which `__builtin_annotation` carries two constructs through the parser.
inline constexpr llvm::StringLiteral kGrainsizeAnnotation = "cilk grainsize";
inline constexpr llvm::StringLiteral kSynchedAnnotation = "cilk synched";
/// The `annotate` attribute that Cilk-5's `cilk` stands for.
inline constexpr llvm::StringLiteral kProcedureAnnotation = "cilk procedure";

/// Defines the keywords. `table` must outlive the parse.
void installKeywords(clang::Preprocessor &preprocessor, KeywordTable &table, Dialect dialect);

} // namespace spawnsan

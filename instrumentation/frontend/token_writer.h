// Builds a run of tokens and hands it to the preprocessor to be read next.
#pragma once

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <vector>

namespace spawnsan {

inline bool isWord(const clang::Token &token, llvm::StringRef word) {
  return token.is(clang::tok::identifier) && token.getIdentifierInfo()->getName() == word;
}

inline bool isNameOrKeyword(const clang::Token &token) {
  return !token.isAnnotation() && token.getIdentifierInfo();
}

class TokenWriter {
public:
  explicit TokenWriter(clang::Preprocessor &preprocessor) : preprocessor_(preprocessor) {}

  void copy(llvm::ArrayRef<clang::Token> tokens) { llvm::append_range(tokens_, tokens); }

  /// Each word is a keyword, a name, a number, a quoted string or one of the punctuators below.
  void write(std::initializer_list<llvm::StringRef> words, clang::SourceLocation at) {
    for (const llvm::StringRef word : words) writeWord(word, at);
  }

  /// The same, for words with spaces between them.
  void write(llvm::StringRef words, clang::SourceLocation at) {
    for (const llvm::StringRef word : llvm::split(words, ' ')) writeWord(word, at);
  }

  [[nodiscard]] llvm::ArrayRef<clang::Token> tokens() const { return tokens_; }

  /// `seenBefore` hides the tokens from the token watcher.
  void enter(bool seenBefore) {
    auto owned = std::make_unique<clang::Token[]>(tokens_.size()); // NOLINT(*-avoid-c-arrays): Clang's API
    std::ranges::copy(tokens_, owned.get());
    preprocessor_.EnterTokenStream(std::move(owned), tokens_.size(), /*DisableMacroExpansion=*/true,
                                   seenBefore);
  }

private:
  void writeWord(llvm::StringRef word, clang::SourceLocation at) {
    clang::Token token;
    token.startToken();
    token.setKind(kindOf(word));
    token.setFlag(clang::Token::LeadingSpace);
    preprocessor_.CreateString(word, token, at, at);
    if (token.is(clang::tok::raw_identifier)) preprocessor_.LookUpIdentifierInfo(token);
    tokens_.push_back(token);
  }

  static clang::tok::TokenKind kindOf(llvm::StringRef word) {
    if (llvm::isDigit(word.front())) return clang::tok::numeric_constant;
    if (word.front() == '"') return clang::tok::string_literal;
    return llvm::StringSwitch<clang::tok::TokenKind>(word)
        .Case("(", clang::tok::l_paren)
        .Case(")", clang::tok::r_paren)
        .Case("{", clang::tok::l_brace)
        .Case("}", clang::tok::r_brace)
        .Case("&", clang::tok::amp)
        .Case("*", clang::tok::star)
        .Case("=", clang::tok::equal)
        .Case("+", clang::tok::plus)
        .Case(",", clang::tok::comma)
        .Case(":", clang::tok::colon)
        .Case(";", clang::tok::semi)
        .Default(clang::tok::raw_identifier);
  }

  clang::Preprocessor &preprocessor_;
  std::vector<clang::Token> tokens_;
};

} // namespace spawnsan

// Answers the passes' questions about the source from Clang's AST, which the plugin keeps alive for them.
#pragma once

#include "instrumentation/frontend/block_guards.h"
#include "instrumentation/passes/ir/source_facts.h"

#include <clang/Lex/HeaderSearch.h>

namespace spawnsan {

class ClangFacts final : public SourceFacts {
public:
  ClangFacts(const clang::ASTContext &context, const clang::HeaderSearch &headers)
      : context_(context), headers_(headers) {}

  [[nodiscard]] std::optional<VariableFacts> variable(DeclarationId id) const override;
  [[nodiscard]] bool optsOut(DeclarationId id) const override;
  [[nodiscard]] PointerUses pointerUses(DeclarationId id) const override;
  [[nodiscard]] std::vector<CallFacts> callsIn(DeclarationId function) const override;
  [[nodiscard]] bool usesOpenMp() const override;
  [[nodiscard]] bool isSystemHeader(std::string_view path) const override;

  BlockGuards &blockGuards() { return blockGuards_; }

private:
  const clang::ASTContext &context_;
  const clang::HeaderSearch &headers_;
  BlockGuards blockGuards_;
};

} // namespace spawnsan

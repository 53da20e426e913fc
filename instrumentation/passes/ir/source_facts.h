// What the passes need to know about the source, without depending on Clang.
#pragma once

#include "runtime/abi/unchecked_code.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spawnsan {

/// The number that Clang attaches to a variable's storage under its EmitDeclMetadata option.
using DeclarationId = std::uint64_t;
inline constexpr const char *kLocalDeclarationMetadata = "clang.decl.ptr";
inline constexpr const char *kGlobalDeclarationsMetadata = "clang.global.decl.ptrs";

struct VariableFacts {
  std::string name; ///< Empty for variables that the language declares, such as a range-for's range.
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  bool isOpenMpIndex = false;   ///< Counts the iterations of an OpenMP loop.
  DeclarationId blockGuard = 0; ///< The variable whose BlockBegin and BlockEnd bound this one's life.
};

using PointerUses = std::vector<PointerUse>;

/// A call whose callee's declaration does not give its arguments' types, or a piece of assembly.
struct CallFacts {
  unsigned line;
  unsigned column;
  bool isAssembly;
  /// As for SourceFacts::pointerUses. Assembly has one for each input, and then for each output that is read.
  PointerUses uses;
};

class SourceFacts {
public:
  virtual ~SourceFacts() = default;

  /// Nothing for zero, for functions and for the frontend's own temporaries.
  [[nodiscard]] virtual std::optional<VariableFacts> variable(DeclarationId id) const = 0;
  /// Whether it is a function with `no_sanitize("thread")`.
  [[nodiscard]] virtual bool optsOut(DeclarationId id) const = 0;
  /// Of a function: one for each pointer that it gets, `this` first, and not counting its result's address.
  [[nodiscard]] virtual PointerUses pointerUses(DeclarationId id) const = 0;
  [[nodiscard]] virtual std::vector<CallFacts> callsIn(DeclarationId function) const = 0;
  [[nodiscard]] virtual bool usesOpenMp() const = 0;
  [[nodiscard]] virtual bool isSystemHeader(std::string_view path) const = 0;
};

} // namespace spawnsan

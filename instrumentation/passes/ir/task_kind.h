// Tells the functions that outlining makes from the user's.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>

namespace spawnsan {

enum class TaskKind : std::uint8_t {
  None,
  Stage,     ///< A whole spawn statement, in a frame of its own for the sake of its temporaries.
  Call,      ///< A spawned call, and what follows it in its statement.
  Statement, ///< A spawned block.
  Iteration,
};

inline constexpr llvm::StringLiteral kTaskAttribute = "spawnsan-task";

inline llvm::StringRef nameSuffixFor(TaskKind kind) {
  constexpr std::array kSuffixes{"", ".stage", ".spawn", ".spawn", ".iteration"};
  return kSuffixes[static_cast<unsigned>(kind)];
}

/// For inlined code, of whose function only the name is left. LLVM numbers the names that would clash.
inline bool namesIteration(llvm::StringRef symbol) {
  return symbol.rtrim(".0123456789").ends_with(nameSuffixFor(TaskKind::Iteration));
}

inline TaskKind taskKindOf(const llvm::Function &function) {
  return static_cast<TaskKind>(function.getFnAttributeAsParsedInteger(kTaskAttribute));
}

inline void setTaskKind(llvm::Function &function, TaskKind kind) {
  function.addFnAttr(kTaskAttribute, llvm::utostr(static_cast<unsigned>(kind)));
}

} // namespace spawnsan

// The rows of runtime/abi/library_calls.def, as the passes need them.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace spawnsan {

enum class RoutineInterface : std::uint8_t;

struct Model {
  enum class Kind : std::uint8_t { Access, Inline, Variadic, Track, Event, Routine, Harmless };
  enum class When : std::uint8_t { Before, After };
  /// The width of an integer, or one of these.
  enum Parameter : std::uint8_t { Pointer = 0, LastPointer = 253, AnyWord = 254, Floating = 255 };

  Kind kind;
  When when;
  llvm::StringRef hook;
  llvm::StringRef names;
  llvm::ArrayRef<std::uint8_t> parameters;
  llvm::StringRef listNames; ///< Of a variadic row: the same functions, in their forms that take a va_list.
};

/// A row that names a function.
struct ModelMatch {
  const Model *model;
  // Only of a routine:
  RoutineInterface interface;
  char precision;
};

llvm::ArrayRef<ModelMatch> modelsNamed(llvm::StringRef symbol);

} // namespace spawnsan

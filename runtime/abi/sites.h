// The tables in which compiled code describes itself. They refer to each other by offsets, so that they need
// no relocations.
#pragma once

#include <cstdint>

namespace spawnsan {

/// Points to a T at a distance from itself; zero is null.
template <class T> struct Ref {
  std::int32_t offset;

  [[nodiscard]] const T *get() const {
    return offset != 0 ? reinterpret_cast<const T *>(reinterpret_cast<std::intptr_t>(this) + offset)
                       : nullptr;
  }
};

struct SourceFile {
  Ref<char> name;
  Ref<char> directory;
  std::uint32_t isLibrary;
};

struct Location {
  Ref<char> function;
  Ref<SourceFile> file;
  std::uint32_t line;
  std::uint32_t column;
  Ref<Location> inlinedAt;
  std::uint16_t isIteration; ///< The function is the body of a parallel loop.
  std::uint16_t isIgnored;   ///< These two are the line's LineFacts when it was compiled.
  std::uint32_t codeHash;
};

struct Variable {
  Ref<char> name;
  Ref<SourceFile> file;
  std::uint32_t line;
  std::uint32_t column;
  std::uint64_t size; ///< Zero if it is known only at run time.
};

enum class SiteKind : std::uint32_t { // NOLINT(performance-enum-size): leaves no padding in a Site
  Access,
  Death,   ///< The end of a local's lifetime.
  Call,    ///< As a cell's writer, a call stands for a free.
  CallOut, ///< A call that may lead into code that was not instrumented.
  Stage,   ///< A call to the part of a spawn statement that the parent runs.
  SpawnCall,
  SpawnStatement,
  Loop,
  OpenMp,
  ModelledCall, ///< A CallOut to a function that has a model.
  OptOutCall,   ///< A Call or a CallOut in a function with `no_sanitize("thread")`.
  Guess,        ///< An access that unchecked code is taken to make.
};

constexpr bool mayCallOut(SiteKind kind) {
  return kind == SiteKind::CallOut || kind == SiteKind::ModelledCall || kind == SiteKind::OptOutCall;
}

struct Site {
  Ref<Location> location;
  SiteKind kind;
  std::uint32_t size;     ///< Of an access; zero if it is known only at run time.
  Ref<Variable> variable; ///< Of a death.
};

/// Up to kSitesPerRecord sites of a function. A larger function has several groups, and a record for each.
struct SiteGroup {
  Ref<Site> sites;
  Ref<Ref<Variable>> locals; ///< The function's checked locals, in the order of their slots in its frame.
  std::uint32_t localCount;
  std::uint32_t groupCount;
};

} // namespace spawnsan

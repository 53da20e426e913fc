// What the detector tells the layer above it.
#pragma once

#include "runtime/abi/handle.h"

#include <cstddef>
#include <string_view>

namespace spawnsan {

/// Two parallel accesses to these bytes, at least one of them a write.
struct Conflict {
  std::uintptr_t address;
  std::size_t size;
  Handle first;
  Handle second; ///< The access being made.
  bool firstWrites;
  bool secondWrites;
};

class Findings {
public:
  virtual ~Findings() = default;

  virtual void race(const Conflict &conflict) = 0;
  /// Both accesses are atomic, or both hold a lock.
  virtual void exempt(const Conflict &conflict) = 0;
  /// A race may have been missed.
  virtual void cannotVouch(std::string_view reason) = 0;
};

} // namespace spawnsan

// Stands in for the accesses of code that cannot be seen: each pointer that it gets counts as an access to
// its first byte. A conflict with such a guess proves no race, but leaves the run incomplete.
#pragma once

#include "detector/check/unchecked/origins.h"
#include "detector/core/detector.h"
#include "detector/report/model.h"
#include "runtime/abi/unchecked_code.h"

#include <unordered_set>

namespace spawnsan {

class Guesses {
public:
  explicit Guesses(Detector &detector)
      : detector_(detector), lock_(detector.lockAt(reinterpret_cast<std::uintptr_t>(this)) | kImplicitLock) {}

  /// `callee` is null for assembly.
  void access(const void *pointer, PointerUse use, Handle site, const Origin *callee);

  [[nodiscard]] bool involvesOne(const Conflict &conflict) const {
    return isGuess(conflict.first) || isGuess(conflict.second);
  }
  /// Whether the memory rules the conflict out: it cannot be written, or a standard library guards it.
  bool isImplausible(const Conflict &conflict);
  /// Why the run is incomplete. `object` is what both accesses touch.
  [[nodiscard]] std::string explain(const Conflict &conflict, const report::Object &object) const;

private:
  [[nodiscard]] bool isGuess(Handle handle) const {
    return handle != kNobody && detector_.state().siteFor(handle).kind == SiteKind::Guess;
  }

  Detector &detector_;
  /// Every guess holds it as a reader, which excludes nothing. But a history never lets an access stand for
  /// one that held fewer locks, so a guess cannot take the place of a real access.
  LockId lock_;
  std::unordered_map<const Site *, const Origin *> callees_;
  std::unordered_set<std::uintptr_t> implausible_;
};

} // namespace spawnsan

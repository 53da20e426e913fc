// Finds the uses of a scalar reducer whose outcome depends on which continuations are stolen. It judges by
// values, so that setting a flag whose callback is `or` stays correct.
#pragma once

#include "runtime/abi/sites.h"
#include "runtime/include/spawnsan/reducer_abi.h"

#include <cstddef>

namespace spawnsan {

/// What is known of a view other than the reducer itself. One that is larger than a word is not followed.
class ScalarView {
public:
  ScalarView() = default;
  /// Of a view that holds the identity.
  ScalarView(const void *view, std::size_t size);

  void noteUse(__spawnsan_view_use use);

  /// Whether an earlier strand's view holds something that this one would hold had nothing been stolen.
  [[nodiscard]] bool lacks(const void *earlier) const {
    return !overwrittenAt_ && valueOf(earlier) != identity_;
  }
  /// The running call copies this view out.
  static void reportCopy();

  /// Before `right` is reduced into this one.
  void takeIn(const ScalarView &right);
  /// With no steal, an overwrite discards what came before. So the reduction must discard it too.
  void reduce(__cilk_reduce_fn callback, void *left, void *own) const;

private:
  [[nodiscard]] std::uint64_t valueOf(const void *view) const;

  std::uint64_t identity_ = 0;
  const Location *overwrittenAt_ = nullptr; ///< Where it was assigned to without having been read.
  std::uint8_t size_ = 0;
  bool wasRead_ = false; ///< Since it was last updated.
  bool mayBeHolder_ = false;
};

} // namespace spawnsan

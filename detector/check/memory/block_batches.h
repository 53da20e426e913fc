// Dead blocks give back their pages only where no live block lies between them. So a site whose blocks keep
// ending in the quarantine gets its new ones from batches of neighbours.
#pragma once

#include "runtime/abi/sites.h"

#include <map>
#include <vector>

namespace spawnsan {

class BlockBatches {
public:
  void noteKept(const Site &allocation, std::size_t size);
  [[nodiscard]] bool any() const { return !batches_.empty(); }
  /// Null if the block is to come from malloc as usual.
  void *take(const Site &allocation, std::size_t size);
  void releaseAll();

private:
  struct Batch {
    std::size_t keptCount = 0;
    std::vector<void *> unused;
  };

  std::map<std::pair<const Site *, std::size_t>, Batch> batches_; ///< By site and usable size.
};

} // namespace spawnsan

// Keeps the addresses that parallel code has unmapped, so that no later mapping wipes out their history.
// An inaccessible mapping stands in their place.
#pragma once

#include "detector/core/detector.h"

namespace spawnsan {

class UnmappedRanges {
public:
  explicit UnmappedRanges(Detector &detector)
      : detector_(detector), ranges_(detector.heap().freed().unmapped) {}

  /// Returns false if the addresses could not be kept.
  bool add(std::uintptr_t start, std::size_t size, Handle death);
  /// The program is about to ask for these very addresses.
  void release(std::uintptr_t start, std::size_t size) { erase(start, size, /*unmaps=*/true); }
  /// The program has mapped or unmapped them, and with that removed what stood in.
  void forget(std::uintptr_t start, std::size_t size) { erase(start, size, /*unmaps=*/false); }
  void releaseAll();

private:
  void erase(std::uintptr_t start, std::size_t size, bool unmaps);
  void sweep();

  Detector &detector_;
  std::map<std::uintptr_t, UnmappedRange> &ranges_;
  std::size_t bytesSinceSweep_ = 0;
};

// For the models of library_calls.def. Sizes are in whole pages.
void unmaps(const void *start, std::size_t bytes);
void asksForAddresses(const void *start, std::size_t bytes);
/// `areNew` unless the program had these addresses before.
void takesAddresses(const void *start, std::size_t bytes, bool areNew);

} // namespace spawnsan

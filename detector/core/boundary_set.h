// The moments that the collector merges no records across, and their new numbers. A run with many hand-overs
// has a boundary for every few records, which would take longer to sort than all the rest of a collection.
#pragma once

#include "runtime/abi/handle.h"

#include <bit>
#include <cassert>
#include <vector>

namespace spawnsan {

class BoundarySet {
public:
  /// For boundaries up to `last`.
  void reset(RecordId last) {
    words_.assign((last / kPerWord) + 1, {});
    renumbered_.clear();
  }
  void add(RecordId boundary) { words_.at(boundary / kPerWord).bits |= bitOf(boundary); }

  /// Calls it once for each, in ascending order.
  void renumber(auto newNumberOf) {
    for (RecordId first = 0; Word & word : words_) {
      word.countBefore = renumbered_.size();
      for (std::uint64_t bits = word.bits; bits != 0; bits &= bits - 1)
        renumbered_.push_back(newNumberOf(first + std::countr_zero(bits)));
      first += kPerWord;
    }
  }
  [[nodiscard]] std::size_t size() const { return renumbered_.size(); }
  [[nodiscard]] RecordId renumbered(RecordId boundary) const {
    const Word &word = words_[boundary / kPerWord];
    assert((word.bits & bitOf(boundary)) != 0);
    return renumbered_[word.countBefore + std::popcount(word.bits & (bitOf(boundary) - 1))];
  }

private:
  static constexpr unsigned kPerWord = 64;

  struct Word {
    std::uint64_t bits = 0;
    std::size_t countBefore = 0;
  };

  static std::uint64_t bitOf(RecordId boundary) { return std::uint64_t{1} << boundary % kPerWord; }

  std::vector<Word> words_;
  std::vector<RecordId> renumbered_;
};

} // namespace spawnsan

// Bags of finished work, each of which follows some older ones.
#pragma once

#include "detector/core/pool.h"
#include "runtime/abi/handle.h"

namespace spawnsan {

struct Bag;

/// Whoever has a bag in such a list follows it, and counts among its `links`.
using BagList = std::vector<Bag *>;

struct Bag {
  static constexpr RecordId kNoRecords = ~RecordId{0};

  RecordId first = kNoRecords; ///< None of its records is earlier.
  BagList predecessors;
  unsigned links = 0;
  bool isJoinedLast = false;
  bool isInUse = false;

  // For BagGraph:
  std::uint64_t number = 0; ///< Higher than that of any predecessor.
  std::uint64_t reachedIn = 0;
  std::size_t chain = 0; ///< Zero if it is in none.
  bool endsChain = false;
  unsigned linksOfJoiner = 0;
  bool isAbsorbed = false;
};

class BagGraph {
public:
  /// It has one link.
  Bag &make();
  /// For a bag with one link, which can take more without changing what anyone else follows.
  void reopen(Bag &bag) { bag.number = ++count_; }
  /// Puts a bag that has all of its predecessors at the end of the chain of one of them, or of a new one.
  void addToChain(Bag &bag);

  static Bag *link(Bag &bag) {
    ++bag.links;
    return &bag;
  }
  void unlink(Bag &bag);

  /// Takes out of `followed` the bags that nobody else can come to follow and that have no record before
  /// `firstWanted`, and puts their predecessors in their place. The caller must free() them.
  void absorb(BagList &followed, RecordId firstWanted, BagList &absorbed);
  void free(Bag &bag);

  /// A search starts from some bags. It goes only as far back as it must, and on from there at the next
  /// question.
  void beginSearch();
  void reach(Bag &bag);
  bool isReached(const Bag &bag);

  void forEachBag(auto visit) { bags_.forEachInUse(visit); }
  /// No bag may be in a chain.
  void forgetChains() { chains_.resize(1); }
  [[nodiscard]] bool isEmpty() const { return bags_.countInUse() == 0; }

private:
  /// Bags that each follow the one before. To reach one is to reach all earlier ones.
  struct Chain {
    std::uint64_t reached = 0;
    std::uint64_t reachedIn = 0;
  };
  struct IsOlder {
    bool operator()(const Bag *one, const Bag *other) const { return one->number < other->number; }
  };

  Pool<Bag> bags_;
  std::uint64_t count_ = 0;
  std::vector<Chain> chains_{1};
  BagList frontier_; ///< A heap, with the newest on top.
  BagList pending_;
  std::uint64_t search_ = 1;
};

} // namespace spawnsan

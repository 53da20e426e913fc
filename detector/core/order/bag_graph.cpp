#include "detector/core/order/bag_graph.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace spawnsan {

Bag &BagGraph::make() {
  Bag &bag = bags_.take();
  bag.first = Bag::kNoRecords;
  bag.links = 1;
  bag.number = ++count_;
  bag.chain = 0;
  bag.isJoinedLast = bag.endsChain = bag.isAbsorbed = false;
  return bag;
}

void BagGraph::addToChain(Bag &bag) {
  if (bag.chain != 0) return;
  const auto continued = std::ranges::find_if(bag.predecessors, &Bag::endsChain);
  if (continued != bag.predecessors.end()) {
    (*continued)->endsChain = false;
    bag.chain = (*continued)->chain;
  } else {
    bag.chain = chains_.size();
    chains_.emplace_back();
  }
  bag.endsChain = true;
}

/// A bag that nobody can follow stays if it has records, which are parallel to all that runs later.
void BagGraph::unlink(Bag &bag) {
  for (pending_.push_back(&bag); !pending_.empty();) {
    Bag &next = *pending_.back();
    pending_.pop_back();
    assert(next.links != 0);
    if (--next.links != 0) continue;
    pending_.insert(pending_.end(), next.predecessors.begin(), next.predecessors.end());
    next.predecessors.clear();
    if (next.first == Bag::kNoRecords) free(next);
  }
}

void BagGraph::absorb(BagList &followed, RecordId firstWanted, BagList &absorbed) {
  // The list grows meanwhile.
  for (std::size_t index = 0; index < followed.size(); ++index) {
    Bag &bag = *followed[index];
    if (++bag.linksOfJoiner != bag.links || bag.first < firstWanted) continue;
    bag.isAbsorbed = true;
    absorbed.push_back(&bag);
    followed.insert(followed.end(), bag.predecessors.begin(), bag.predecessors.end());
    bag.predecessors.clear();
  }
  // One link to each of the others is enough.
  std::erase_if(followed, [](Bag *bag) {
    const bool isSpare = --bag->linksOfJoiner != 0 || bag->isAbsorbed;
    if (isSpare) --bag->links;
    return isSpare;
  });
}

void BagGraph::free(Bag &bag) {
  assert(bag.links == 0 && bag.predecessors.empty());
  bags_.giveBack(bag);
}

void BagGraph::beginSearch() {
  ++search_;
  frontier_.clear();
}

void BagGraph::reach(Bag &bag) {
  if (std::exchange(bag.reachedIn, search_) == search_) return;
  frontier_.push_back(&bag);
  std::ranges::push_heap(frontier_, IsOlder());
  if (bag.chain == 0) return;
  Chain &chain = chains_[bag.chain];
  chain = {chain.reachedIn == search_ ? std::max(chain.reached, bag.number) : bag.number, search_};
}

bool BagGraph::isReached(const Bag &bag) {
  const Chain &chain = chains_[bag.chain];
  while (bag.reachedIn != search_ && (chain.reachedIn != search_ || chain.reached < bag.number)) {
    if (frontier_.empty() || frontier_.front()->number < bag.number) return false;
    std::ranges::pop_heap(frontier_, IsOlder());
    const Bag &latest = *frontier_.back();
    frontier_.pop_back();
    for (Bag *predecessor : latest.predecessors) reach(*predecessor);
  }
  return true;
}

} // namespace spawnsan

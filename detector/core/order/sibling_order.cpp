#include "detector/core/order/sibling_order.h"

#include <algorithm>

namespace spawnsan {

SiblingNumber SiblingOrder::add(std::span<const SiblingNumber> predecessors) {
  const auto endsChain = [&](SiblingNumber child) { return chains_[nodes_[child].chain].last == child; };
  const auto continued = std::ranges::find_if(predecessors, endsChain);
  const std::size_t chain = continued != predecessors.end() ? nodes_[*continued].chain : chains_.size();
  if (chain == chains_.size()) chains_.emplace_back();
  chains_[chain].last = size();
  nodes_.push_back({{predecessors.begin(), predecessors.end()}, chain});
  return chains_[chain].last;
}

void SiblingOrder::follow(std::span<const SiblingNumber> children) {
  ++search_;
  frontier_ = {};
  for (const SiblingNumber child : children) reach(child);
}

bool SiblingOrder::isFollowed(SiblingNumber child) {
  const Chain &chain = chains_[nodes_[child].chain];
  while (chain.reachedIn != search_ || chain.reached < child) {
    if (frontier_.empty() || frontier_.top() < child) return false;
    const SiblingNumber latest = frontier_.top();
    frontier_.pop();
    for (const SiblingNumber predecessor : nodes_[latest].predecessors) reach(predecessor);
  }
  return true;
}

void SiblingOrder::reach(SiblingNumber child) {
  Node &node = nodes_[child];
  if (node.reachedIn == search_) return;
  node.reachedIn = search_;
  frontier_.push(child);
  Chain &chain = chains_[node.chain];
  chain.reached = chain.reachedIn == search_ ? std::max(chain.reached, child) : child;
  chain.reachedIn = search_;
}

} // namespace spawnsan

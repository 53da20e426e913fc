#include "detector/check/trials/hearsay.h"

namespace spawnsan {
namespace {

constexpr std::size_t kMostSites = 4;

/// Counts make room first.
void addLatest(std::vector<Hops> &all, const Hops &hops) {
  std::erase_if(all, [&](const Hops &known) { return known->front().read.site == hops->front().read.site; });
  if (all.size() == kMostSites) {
    const auto count =
        std::find_if(all.rbegin(), all.rend(), [](const Hops &known) { return known->front().isUpdate; });
    all.erase((count != all.rend() ? count.base() : all.end()) - 1);
  }
  all.insert(all.begin(), hops);
}

void addRelays(WeakPath &path, std::span<const Hop> hops, const Whereabouts &where) {
  for (const Hop &hop : hops) {
    const StrandId strand = hop.read.after.strand;
    const bool isSide = strand == where.first.strand || strand == where.firstSide.id ||
                        strand == where.second.strand || strand == where.secondSide.id;
    if (auto *spare = std::ranges::find(path.relays, Read()); !isSide && spare != path.relays.end())
      *spare = hop.read;
  }
}

} // namespace

void Hearsay::add(const Hops &hops) {
  if (std::ranges::any_of(*hops, &Hop::isWeak)) addLatest(own_, hops);
}

void Hearsay::inherit(const Hearsay &other) {
  for (const std::vector<Hops> *list : {&other.inherited_, &other.own_})
    std::for_each(list->rbegin(), list->rend(), [&](const Hops &hops) { addLatest(inherited_, hops); });
}

void Hearsay::collect(SearchTime since, std::vector<std::span<const Hop>> &found) const {
  for (const std::vector<Hops> *list : {&own_, &inherited_})
    for (const Hops &hops : *list)
      if (const auto recent = hopsSince(since, *hops); std::ranges::any_of(recent, &Hop::isWeak))
        found.push_back(recent);
}

std::span<const Hop> hopsSince(SearchTime since, std::span<const Hop> hops) {
  const auto isEarlier = [&](const Hop &hop) { return hop.written < since || hop.read.after.strand == 0; };
  return {hops.begin(), std::ranges::find_if(hops, isEarlier)};
}

void chooseWeakPaths(Whereabouts &where, std::span<const std::span<const Hop>> heard,
                     std::span<const Hop> pollers) {
  auto *next = where.weakPaths.begin();
  for (const bool takesUpdates : {false, true}) {
    for (const std::span<const Hop> hops : heard) {
      const Hop &last = hops.front();
      const auto isAtSite = [&](const WeakPath &path) { return path.read.site == last.read.site; };
      if (last.isUpdate != takesUpdates || next == where.weakPaths.end() ||
          std::any_of(where.weakPaths.begin(), next, isAtSite))
        continue;
      *next = {.read = last.read, .writer = last.writer};
      addRelays(*next, hops.subspan(1), where);
      addRelays(*next++, pollers, where);
    }
  }
  if (heard.empty()) addRelays(*next, pollers, where);
}

} // namespace spawnsan

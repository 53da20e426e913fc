// Finds the work, the span and the critical path of a computation from its serial order of events.
#pragma once

#include "detector/span/cost.h"
#include "detector/span/path_log.h"

#include <vector>

namespace spawnsan::span {

/// Keeps a few words for each region that has children outstanding, and takes constant time for each event.
class Meter {
public:
  struct Path {
    Cost plain;
    Cost burdened;
  };

  static Path longerPath(const Path &one, const Path &other) {
    return {longer(one.plain, other.plain), longer(one.burdened, other.burdened)};
  }

  explicit Meter(Tally &tally, std::size_t logRoom = PathLog::kUsualRoom) : log_(tally, logRoom) {}
  Meter(const Meter &) = delete;
  Meter &operator=(const Meter &) = delete;

  /// The current strand has run for this much longer.
  void run(Cost cost) {
    work_ += cost;
    path_.plain += cost;
    path_.burdened += cost;
    charge(*spawn_, cost.instructions);
  }

  void charge(Counter &counter, std::uint64_t instructions) {
    log({&counter, instructions});
    counter.work += instructions;
  }

  /// Puts the charge on the current path, without adding to the work.
  void log(Charge charge) {
    if (log_.isFull()) makeRoom();
    log_.append(charge);
  }

  /// `region` tells sync regions apart.
  void beginChild(const void *region, Counter &spawn);
  /// Ends the child and begins a sibling from the same point, as the iterations of a loop do.
  void nextChild() {
    Region &region = regions_.back();
    leaveChild(region);
    enterChild(region, *spawn_);
  }
  void endChild();
  void sync();
  /// Lengthens the burdened path by this many moves between processors.
  void addBurden(std::int64_t moves) { path_.burdened += kBurden * moves; }

  // For a child whose own strands are not series-parallel: see StrandMeter.
  [[nodiscard]] const Path &path() const { return path_; }
  /// Removes the child's charges from the log. They last until the next is made.
  std::span<const Charge> takeCharges() { return log_.takeFrom(regions_.back().begin); }
  void restartChild(const Path &path, Counter &spawn) {
    log_.dropFrom(regions_.back().begin);
    path_ = path;
    spawn_ = &spawn;
  }

  /// Another thread goes on with the run.
  void moveTo(Tally &tally) { log_.moveTo(tally); }
  [[nodiscard]] const Counter *lastCharged() const { return log_.lastCharged(); }

  /// The innermost region that has children outstanding, or null.
  [[nodiscard]] const void *innermost() const { return regions_.empty() ? nullptr : regions_.back().key; }
  [[nodiscard]] bool inChild() const { return !regions_.empty() && regions_.back().parent; }

  [[nodiscard]] bool hasChildren(const void *region) const { return innermost() == region && !inChild(); }

  /// All work so far, and the longest path to the current strand.
  [[nodiscard]] WorkSpan soFar() const { return {work_, path_.plain, path_.burdened}; }
  /// Has the work that is in no child.
  [[nodiscard]] Counter &root() { return root_; }

  /// Returns what is in the log. With no children outstanding, that is the critical path, by counter.
  std::span<const Charge> makeRoom();

private:
  struct Region {
    const void *key;
    Path longest; ///< To the end of any finished child.
    PathLog::Position longestBegin;
    PathLog::Position longestEnd;
    // Of the child that is running:
    Path start;
    PathLog::Position begin;
    Counter *parent; ///< Null between children.
  };

  void enterChild(Region &region, Counter &spawn) {
    region.begin = log_.end();
    spawn_ = &spawn;
    ++spawn.children;
  }

  void leaveChild(Region &region) {
    if (path_.plain.instructions > region.longest.plain.instructions) {
      PathLog::drop(region.longestBegin, region.longestEnd);
      region.longestBegin = region.begin;
      region.longestEnd = log_.end();
    } else {
      log_.dropFrom(region.begin);
    }
    region.longest = longerPath(region.longest, path_);
    path_ = region.start;
  }

  PathLog log_;
  Cost work_;
  Path path_;
  Counter root_{.location = nullptr, .kind = CounterKind::Spawn, .slot = 0, .work = 0, .children = 0};
  Counter *spawn_ = &root_;
  std::vector<Region> regions_;
};

} // namespace spawnsan::span

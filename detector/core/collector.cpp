#include "detector/core/collector.h"

#include <cassert>
#include <stdexcept>

namespace spawnsan {

Collector::Collector(const CollectorRoots &roots, CollectorLimits limits) : roots_(roots), limits_(limits) {
  roots_.state.header.recordLimit = kFirstRecord + limits_.leastInterval;
}

void Collector::collect() {
  HotHeader &header = roots_.state.header;
  // Only now is it known that the program makes many calls.
  if (newIds_.empty())
    preferHugePages(std::as_writable_bytes(std::span(&roots_.state, 1)).first(offsetof(HotState, chunks)));
  for (RecordKeeper *keeper : roots_.keepers) keeper->beforeCollection();
  const std::size_t work = mark() + roots_.shadow.lineCount() + roots_.heap.slotCount();
  renumber();
  rewriteRoots();
  for (RecordKeeper *keeper : roots_.keepers) keeper->afterCollection();
  const std::size_t living = header.nextRecord;

  if (living > limits_.capacity / 2) {
    if (std::exchange(foldsRecursion_, true))
      throw std::length_error("the program has too many distinct call chains in use");
    return collect();
  }
  // The wait grows with the cost of a collection, which keeps that cost per record constant.
  const std::size_t interval = std::max<std::size_t>(limits_.leastInterval, living + work);
  header.recordLimit = static_cast<RecordId>(std::min<std::size_t>(limits_.capacity, living + interval));
}

BagSnapshot Collector::snapshotBags() const {
  std::vector<RecordId> records;
  for (const RecordId *boundary : boundaries()) records.push_back(*boundary);
  return {roots_.state, std::move(records), roots_.bags.firstUnsettled(roots_.reachability)};
}

std::size_t Collector::mark() {
  const HotState &state = roots_.state;
  newIds_.assign(state.header.nextRecord, 0);
  const auto keep = [&](Handle handle) {
    assert(recordOf(handle) < state.header.nextRecord);
    newIds_[recordOf(handle)] = 1;
  };

  const BagSnapshot bags = snapshotBags();
  const auto keepIfItCanRace = [&](Handle handle) {
    const bool canRace = bags.canRace(handle);
    if (canRace) keep(handle);
    return canRace;
  };
  const std::function<bool(Handle)> keepListed = keepIfItCanRace;

  std::size_t cellCount = 0;
  roots_.lists.beginCollection();
  roots_.shadow.forEachCell([&](std::span<Cell> cells) {
    cellCount += cells.size();
    for (Cell &cell : cells) {
      if (cell.writer == kListed) {
        roots_.lists.mark(cell, keepListed);
      } else if (cell.writer != kElsewhere) {
        if (!keepIfItCanRace(cell.writer)) cell.writer = kNobody;
        if (!keepIfItCanRace(cell.reader)) cell.reader = kNobody;
      }
    }
  });
  roots_.heap.forEachHandle(keep);
  roots_.lasting.forEachHandle(keep);
  roots_.stack.forEachStart(keep);
  roots_.stack.find([&](const Activation &activation) {
    for (const FrameWord &word : activation.records) keep(word.handles.base);
    return false;
  });
  for (RecordId id = state.header.nextRecord - 1; id >= kFirstRecord; --id)
    if (newIds_[id] != 0) keep(state.records[id].caller);
  return cellCount;
}

void Collector::renumber() {
  HotState &state = roots_.state;
  const RecordId oldEnd = state.header.nextRecord;
  // A table that fits the cache finds most of the equal records, which is enough until room is short.
  constexpr std::size_t kSmallTable = std::size_t{1} << 14;
  table_.assign(std::max(kSmallTable, foldsRecursion_ ? std::bit_floor<std::size_t>(oldEnd) : 0), {});
  survivors_.assign(kFirstRecord, {});
  survivorIsParallel_.assign(state.parallel.begin(), state.parallel.begin() + kFirstRecord);
  newIds_[recordOf(kNobody)] = recordOf(kNobody);

  // Between two boundaries lie at most one S-bag and one P-bag. A caller always comes before its callee.
  RecordId begin = kFirstRecord;
  for (RecordId *boundary : boundaries()) {
    assert(begin <= *boundary && *boundary <= oldEnd);
    moveBag(begin, *boundary, false);
    moveBag(begin, *boundary, true);
    begin = std::exchange(*boundary, static_cast<RecordId>(survivors_.size()));
  }
}

std::vector<RecordId *> Collector::boundaries() const {
  std::vector<RecordId *> found;
  const std::function<void(RecordId &)> add = [&](RecordId &boundary) { found.push_back(&boundary); };
  SpBags::forEachBoundary(roots_.bags.levels(), add);
  for (RecordKeeper *keeper : roots_.keepers) keeper->forEachBoundary(add);
  std::ranges::sort(found, {}, [](const RecordId *boundary) { return *boundary; });
  found.push_back(&roots_.state.header.nextRecord);
  return found;
}

void Collector::moveBag(RecordId begin, RecordId end, bool parallel) {
  const auto bagBegin = static_cast<RecordId>(survivors_.size());
  for (RecordId id = begin; id < end; ++id) {
    if (newIds_[id] == 0 || (roots_.state.parallel[id] != 0) != parallel) continue;
    Record record = roots_.state.records[id];
    assert(recordOf(record.caller) < id);
    record.caller = renumbered(record.caller);
    if (foldsRecursion_) record = folded(record, bagBegin);

    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    Entry &known = table_[((((record.groupAndFolded << 32) + record.caller) * kGoldenRatio) >> 32) &
                          (table_.size() - 1)];
    if (known.id < bagBegin || known.record != record) {
      known = {record, static_cast<RecordId>(survivors_.size())};
      survivors_.push_back(record);
    }
    assert(known.id >= bagBegin && survivors_[known.id] == record);
    newIds_[id] = known.id;
  }
  survivorIsParallel_.resize(survivors_.size(), parallel ? 1 : 0);
}

/// Lets a recursive call take the place of the outer call of its function. Verdicts depend only on the bags.
Record Collector::folded(Record record, RecordId bagBegin) const {
  for (Handle caller = record.caller; recordOf(caller) >= bagBegin;) {
    const Record &outer = survivors_[recordOf(caller)];
    if (&outer.group() == &record.group()) return {record.groupAndFolded | 1, outer.caller};
    caller = outer.caller;
  }
  return record;
}

void Collector::rewriteRoots() {
  HotState &state = roots_.state;
  const auto rewrite = [&](Handle &handle) { handle = renumbered(handle); };
  roots_.stack.find([&](const Activation &activation) {
    for (FrameWord &word : activation.records)
      word.handles = {renumbered(word.handles.base), renumbered(word.handles.position)};
    return false;
  });
  roots_.heap.forEachHandle(rewrite);
  roots_.lasting.forEachHandle(rewrite);
  roots_.stack.forEachStart(rewrite);
  roots_.lists.compact([&](Handle handle) { return renumbered(handle); });
  [[maybe_unused]] const auto staysInItsBag = [&](Handle handle) {
    const RecordId id = newIds_[recordOf(handle)];
    return id != 0 && survivorIsParallel_[id] == state.parallel[recordOf(handle)];
  };
  roots_.shadow.forEachCell([&](std::span<Cell> cells) {
    for (Cell &cell : cells) {
      if (cell.writer == kListed) {
        cell = roots_.lists.relocated(cell);
      } else if (cell.writer != kElsewhere && cell != kFresh) {
        assert(staysInItsBag(cell.writer) && staysInItsBag(cell.reader));
        cell = {renumbered(cell.writer), renumbered(cell.reader)};
      }
    }
  });

  std::ranges::copy(survivors_, state.records.begin());
  const auto unused = std::ranges::copy(survivorIsParallel_, state.parallel.begin()).out;
  std::fill(unused, state.parallel.begin() + newIds_.size(), 0);
}

} // namespace spawnsan

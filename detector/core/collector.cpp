#include "detector/core/collector.h"
#include "runtime/abi/hashing.h"

#include <cassert>
#include <stdexcept>

namespace spawnsan {
namespace {

/// Of the cells that hold a history. Neighbours mostly share one.
void changeEach(std::span<Cell> cells, auto change) {
  Cell before = kFresh;
  Cell after = kFresh;
  for (Cell &cell : cells) {
    if (cell.writer == kElsewhere) continue;
    if (cell != before) after = change(before = cell);
    cell = after;
  }
}

/// Most cells were last used in an earlier phase. Returns false, and does nothing, if one of these may not
/// be.
bool clearIfOlder(std::span<Cell> cells, Handle oldestOfUse) {
  unsigned isOfUse = 0;
  for (const Cell cell : cells)
    isOfUse |= static_cast<unsigned>(cell.writer == kListed) |
               static_cast<unsigned>(cell.writer >= oldestOfUse) |
               static_cast<unsigned>(cell.reader >= oldestOfUse);
  if (isOfUse != 0) return false;
  for (Cell &cell : cells) cell.writer = cell.reader = cell.writer == kElsewhere ? kElsewhere : kNobody;
  return true;
}

} // namespace

Collector::Collector(const CollectorRoots &roots, CollectorLimits limits) : roots_(roots), limits_(limits) {
  roots_.state.header.recordLimit = kFirstRecord + limits_.leastInterval;
}

void Collector::collect() {
  HotHeader &header = roots_.state.header;
  // Only now is it known that the program makes many calls.
  if (newIds_.empty())
    preferHugePages(std::as_writable_bytes(std::span(&roots_.state, 1)).first(offsetof(HotState, chunks)));
  for (RecordKeeper *keeper : roots_.keepers) keeper->beforeCollection();
  const std::size_t work = mark() + roots_.shadow.lineCount();
  renumber();
  rewriteRoots();
  for (RecordKeeper *keeper : roots_.keepers) keeper->afterCollection();
  const std::size_t living = header.nextRecord;

  if (living > limits_.capacity - (limits_.capacity / 4) && !std::exchange(foldsRecursion_, true))
    return collect();
  if (living > limits_.capacity - (limits_.capacity / 16))
    throw std::length_error("the program has too many distinct call chains in use");
  constexpr std::size_t kRecordsPerBoundary = 8;
  // The wait grows with the cost of a collection, which keeps that cost per record constant.
  const std::size_t interval =
      std::max<std::size_t>(limits_.leastInterval, living + (work / 2) + roots_.heap.slotCount() +
                                                       (kRecordsPerBoundary * boundaries_.size()));
  header.recordLimit = static_cast<RecordId>(std::min<std::size_t>(limits_.capacity, living + interval));
}

BagSnapshot Collector::snapshotBags() const {
  std::vector<RecordId> records;
  forEachBoundary([&](RecordId boundary) { records.push_back(boundary); });
  // Those of the levels come in order already, and a deep nest has many.
  const auto rest = std::ranges::is_sorted_until(records);
  std::sort(rest, records.end());
  std::vector<RecordId> all(records.size());
  std::merge(records.begin(), rest, rest, records.end(), all.begin());
  return {roots_.state, std::move(all), roots_.bags.firstUnsettled(roots_.reachability)};
}

std::size_t Collector::mark() {
  const HotState &state = roots_.state;
  newIds_.assign(state.header.nextRecord, 0);
  const auto keep = [&](Handle handle) {
    assert(recordOf(handle) < state.header.nextRecord);
    newIds_[recordOf(handle)] = 1;
  };

  // Only canRace() is asked, which needs no boundaries.
  const RecordId firstUnsettled = roots_.bags.firstUnsettled(roots_.reachability);
  const BagSnapshot bags(state, {}, firstUnsettled);
  RecordId oldestOfUse = kFirstRecord;
  while (oldestOfUse < firstUnsettled && state.parallel[oldestOfUse] == 0) ++oldestOfUse;
  const std::function<bool(Handle)> keepListed = [&](Handle handle) {
    return marked({handle, kNobody}, bags).writer == handle;
  };

  std::size_t cellCount = 0;
  roots_.lists.beginCollection();
  roots_.shadow.forEachCell([&](std::span<Cell> cells) {
    cellCount += cells.size();
    if (clearIfOlder(cells, makeHandle(oldestOfUse, 0))) return;
    if (!cellsInUse_.empty() && std::to_address(cellsInUse_.back().end()) == cells.data())
      cellsInUse_.back() = {cellsInUse_.back().data(), cellsInUse_.back().size() + cells.size()};
    else
      cellsInUse_.push_back(cells);
    changeEach(cells, [&](Cell cell) {
      if (cell.writer != kListed) return marked(cell, bags);
      roots_.lists.mark(cell, keepListed);
      return cell;
    });
  });
  roots_.pairs.forEachHandle(keep);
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

/// Keeps the records of the accesses that can still race, and takes the others out of the cell.
inline Cell Collector::marked(Cell cell, const BagSnapshot &bags) {
  const auto mark = [&](Handle handle) {
    if (ReaderPairs::isPair(handle)) return roots_.state.isParallel(handle) ? handle : kNobody;
    if (!bags.canRace(handle)) return kNobody;
    assert(recordOf(handle) < newIds_.size());
    newIds_[recordOf(handle)] = 1;
    return handle;
  };
  if (!isAtomic(cell)) return {mark(cell.writer), mark(cell.reader)};
  const Cell left{mark(withoutAtomic(cell).writer), mark(cell.reader)};
  return left == kFresh ? kFresh : asAtomic(roots_.state, left);
}

inline Cell Collector::renumbered(Cell cell) const {
  const auto renumber = [&](Handle handle) {
    if (ReaderPairs::isPair(handle)) return roots_.pairs.compacted(handle);
    assert(newIds_[recordOf(handle)] != 0 &&
           survivorIsParallel_[newIds_[recordOf(handle)]] == roots_.state.parallel[recordOf(handle)]);
    return renumbered(handle);
  };
  if (cell.writer == kListed) return roots_.lists.relocated(cell);
  if (!isAtomic(cell)) return {renumber(cell.writer), renumber(cell.reader)};
  return asAtomic(roots_.state, {renumber(withoutAtomic(cell).writer), renumber(cell.reader)});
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

  boundaries_.reset(oldEnd);
  forEachBoundary([&](RecordId boundary) { boundaries_.add(boundary); });
  // Between two boundaries lie at most one S-bag and one P-bag. A caller always comes before its callee.
  RecordId begin = kFirstRecord;
  boundaries_.renumber([&](RecordId boundary) {
    assert(begin <= boundary && boundary <= oldEnd);
    moveBag(begin, boundary, false);
    moveBag(std::exchange(begin, boundary), boundary, true);
    return static_cast<RecordId>(survivors_.size());
  });
  forEachBoundary([&](RecordId &boundary) { boundary = boundaries_.renumbered(boundary); });
}

void Collector::forEachBoundary(const std::function<void(RecordId &)> &visit) const {
  SpBags::forEachBoundary(roots_.bags.levels(), visit);
  for (RecordKeeper *keeper : roots_.keepers) keeper->forEachBoundary(visit);
  visit(roots_.state.header.nextRecord);
}

void Collector::moveBag(RecordId begin, RecordId end, bool parallel) {
  const auto bagBegin = static_cast<RecordId>(survivors_.size());
  for (RecordId id = begin; id < end; ++id) {
    if (newIds_[id] == 0 || (roots_.state.parallel[id] != 0) != parallel) continue;
    Record record = roots_.state.records[id];
    assert(recordOf(record.caller) < id);
    record.caller = renumbered(record.caller);
    if (foldsRecursion_) record = folded(record, bagBegin);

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
  for (const std::span<Cell> cells : std::exchange(cellsInUse_, {}))
    changeEach(cells, [&](Cell cell) { return renumbered(cell); });
  roots_.pairs.forEachHandle(rewrite);
  roots_.pairs.compact();

  std::ranges::copy(survivors_, state.records.begin());
  const auto unused = std::ranges::copy(survivorIsParallel_, state.parallel.begin()).out;
  std::fill(unused, state.parallel.begin() + newIds_.size(), 0);
}

} // namespace spawnsan

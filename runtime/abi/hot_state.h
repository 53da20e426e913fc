// The memory that compiled code reads and writes by itself, at fixed offsets from one thread-local pointer.
// The passes take the offsets from these declarations.
#pragma once

#include "runtime/abi/handle.h"
#include "runtime/abi/sites.h"
#include "runtime/platform/target.h"

#include <array>
#include <cstddef>

namespace spawnsan {

/// A word of the shadow call stack. An activation has one for the address of each checked local, then one for
/// each of its records. Keeping the handles here, not in registers, lets the collector renumber records.
union FrameWord {
  std::uintptr_t local;
  struct Handles {
    Handle base;     ///< Of site 0.
    Handle position; ///< Of the call in progress; kept up to date in the activation's last word only.
  } handles;
};

#pragma pack(push, 4)
struct Record {
  std::uintptr_t groupAndFolded; ///< The low bit says that recursive calls above this one were dropped.
  Handle caller;

  [[nodiscard]] const SiteGroup &group() const {
    return *reinterpret_cast<const SiteGroup *>(groupAndFolded & ~1UL);
  }
  [[nodiscard]] bool isFolded() const { return (groupAndFolded & 1) != 0; }
  friend bool operator==(const Record &, const Record &) = default;
};
#pragma pack(pop)

/// An inlined check takes the slow path if its cell's `parallel` bytes reach the gate, and none if that is
/// negative.
enum class Gate : std::int8_t {
  Idle = -1, ///< No child is outstanding, so every access is in series with all others, past and future.
  Slow = 0,  ///< A lock is held, or checking is disabled.
  Open = 1,
};

using platform::kAddressBits;
inline constexpr unsigned kChunkBits = 22;
inline constexpr unsigned kLineBits = 8;
inline constexpr unsigned kWordBits = 3;
inline constexpr std::size_t kChunkSize = std::size_t{1} << kChunkBits;
inline constexpr std::size_t kLineSize = std::size_t{1} << kLineBits;

/// Where, in a chunk's cells, the plane with one cell for every 2^grain bytes starts.
constexpr std::size_t planeStart(unsigned grain) { return 2 * kChunkSize - (2 * kChunkSize >> grain); }
inline constexpr std::size_t kCellsPerChunk = planeStart(kWordBits + 1);

struct HotHeader {
  Gate gate;
  bool divertsSpawns; ///< A child leaves it to the runtime to call it: see __spawnsan_divert_child.
  bool isCalledBack;  ///< The runtime is doing so.
  /// A read then needs the slow path if the cell's reader is parallel, unless that is marked kStandsIn.
  bool keepsEveryReader;
  RecordId nextRecord;
  RecordId recordLimit; ///< A function that finds it reached calls for a collection first.
  FrameWord *top;       ///< The last word of the innermost activation.
};

/// In HotState::parallel, for a record that is known to stay parallel for as long as the running strand.
inline constexpr std::uint8_t kStandsIn = 2;

struct HotState {
  HotHeader header;
  std::array<Record, kMaxRecords> records;
  /// 1, or kStandsIn, for the records that are in a P-bag, that is, logically parallel to the running strand.
  std::array<std::uint8_t, kMaxRecords> parallel;
  /// For each chunk of the address space, the distance in bytes from `nowhere` to its cells.
  std::array<std::intptr_t, (std::size_t{1} << (kAddressBits - kChunkBits))> chunks;
  /// Always kElsewhere. Chunks without a shadow lead here, which spares the inlined check a test.
  std::array<Cell, kCellsPerChunk> nowhere;

  [[nodiscard]] bool isParallel(Handle handle) const { return parallel[recordOf(handle)] != 0; }
  /// Whether it is parallel, and may be joined before the running strand is.
  [[nodiscard]] bool mayBeJoinedFirst(Handle handle) const {
    return (parallel[recordOf(handle)] & static_cast<std::uint8_t>(header.keepsEveryReader)) != 0;
  }
  /// Where an inlined check looks. The cell holds kElsewhere unless the address's word has this grain.
  Cell *cellFor(std::uintptr_t address, unsigned grain) {
    Cell *cell = &nowhere[planeStart(grain) + (address % kChunkSize >> grain)];
    return reinterpret_cast<Cell *>(reinterpret_cast<std::intptr_t>(cell) +
                                    chunks[(address >> kChunkBits) % chunks.size()]);
  }
  [[nodiscard]] const Record &recordFor(Handle handle) const { return records[recordOf(handle)]; }
  [[nodiscard]] const Site &siteFor(Handle handle) const {
    return recordFor(handle).group().sites.get()[siteOf(handle)];
  }
};

/// A function may take this many records past the limit.
inline constexpr RecordId kMaxGroupsPerFunction = 1U << 14;

} // namespace spawnsan

// A handle names one access: who made it, where in the source, and through which calls.
#pragma once

#include <cstdint>

namespace spawnsan {

/// Numbers the records in the order in which they were made. A record stands for one activation of a
/// function.
using RecordId = std::uint32_t;
/// A record in the high bits, and one of its function's sites in the low ones.
using Handle = std::uint32_t;

inline constexpr unsigned kSiteBits = 8;
inline constexpr unsigned kSitesPerRecord = 1U << kSiteBits;
inline constexpr RecordId kMaxRecords = 1U << (32 - kSiteBits);

constexpr RecordId recordOf(Handle handle) { return handle >> kSiteBits; }
constexpr unsigned siteOf(Handle handle) { return handle % kSitesPerRecord; }
constexpr Handle makeHandle(RecordId record, unsigned site) { return record << kSiteBits | site; }

// Record 0 always counts as parallel, so its handles are tags that send an inlined check to the slow path.
inline constexpr Handle kElsewhere = 0; ///< The history of these bytes is kept at another grain.
inline constexpr Handle kSplit = 1;     ///< The history of this line is kept word by word.
inline constexpr Handle kListed = 2;    ///< The history is a list in a side table; the reader is its index.

/// Record 1 never counts as parallel. It stands for no access, and for the caller of `main`.
inline constexpr Handle kNobody = makeHandle(1, 0);
inline constexpr RecordId kFirstRecord = 2;

/// The history of some bytes: their last writer, and the reader that stays parallel the longest.
struct alignas(8) Cell {
  Handle writer;
  Handle reader;

  friend bool operator==(Cell, Cell) = default;
};

inline constexpr Cell kFresh{kNobody, kNobody};

} // namespace spawnsan

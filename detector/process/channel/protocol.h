// How processes hand their results to the spawnsan command that they run under.
//
// A process connects once, as it starts, to a socket of the command's (address.h). It receives a log in
// shared memory, maps it, and closes both descriptors. From then on it needs no file, descriptor, permission
// or variable, and what it has written outlives it. The processes that it forks write to the same log.
//
// A log is a LogHeader, the command's settings, and then entries of the form "\nWRITER RECORD\n". Its memory
// starts as zeros, so an entry that holds one was torn by the death of its writer.
#pragma once

#include <cstdint>

namespace spawnsan::channel {

/// One kind of result. A process reports to the nearest command that asks for it.
struct Topic {
  const char *name;
  const char *variable; ///< Names the directory of the command's socket.
};

inline constexpr Topic kFindings{"findings", "SPAWNSAN_JOURNAL_DIR"};
inline constexpr Topic kProfiles{"profiles", "SPAWNSAN_PROFILE_DIR"};
inline constexpr Topic kTraces{"traces", "SPAWNSAN_TRACE_DIR"};

/// The one byte that comes with the log's descriptor. A program's runtime may be another installation's.
inline constexpr char kVersion = 1;

/// A log takes memory only as it fills.
inline constexpr std::uint64_t kLargestLog = std::uint64_t{1} << 30;

/// Writers change the last three fields atomically.
struct LogHeader {
  std::uint64_t capacity;
  std::uint64_t settingsSize;
  std::uint64_t end; ///< Where the next entry goes. It passes the capacity when the log is full.
  std::uint64_t writers;
  std::uint64_t lostRecords;
};

} // namespace spawnsan::channel

// What /proc says about processes and their parents.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

namespace spawnsan::channel {

struct ProcessEntry {
  pid_t id = 0;
  pid_t parent = 0;
  std::uint64_t startTime = 0; ///< Tells apart processes that had the same id.
  std::string name;
};

/// `process` is an id, or "self". Nothing if it has gone.
std::optional<ProcessEntry> readProcessEntry(const std::string &process);

/// The process, its parent, and so on up.
std::vector<ProcessEntry> lineageOf(const std::string &process);

} // namespace spawnsan::channel

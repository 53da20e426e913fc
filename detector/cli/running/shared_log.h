// The command's side of one log: see detector/process/channel/protocol.h.
#pragma once

#include "detector/process/channel/descriptor.h"

#include <string>
#include <vector>

namespace spawnsan::cli {

struct LogContents {
  /// Each writer's records, without those that were torn. Empty if the process never came to write.
  std::vector<std::vector<std::string>> writers;
  bool hasLostRecords = false;
};

class SharedLog {
public:
  /// Throws std::system_error.
  explicit SharedLog(const std::string &settings);

  [[nodiscard]] const channel::Descriptor &descriptor() const { return memory_; }

  /// Succeeds once no process has the log mapped, and keeps any from mapping it later.
  [[nodiscard]] bool tryToSeal() const;
  [[nodiscard]] LogContents read() const;

private:
  channel::Descriptor memory_;
  std::size_t firstEntry_;
  std::size_t capacity_;
};

} // namespace spawnsan::cli

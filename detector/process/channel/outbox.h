// A process's end of the channel that protocol.h describes.
#pragma once

#include "detector/process/channel/protocol.h"

#include <array>
#include <atomic>
#include <string>
#include <string_view>

namespace spawnsan::channel {

/// What the topic's variable holds. Empty if it is not set.
std::string directoryOf(const Topic &topic);

/// Any thread may use it, also across a fork: it takes no lock. It leaves errno unchanged.
class Outbox {
public:
  /// Null if no command that asks for this topic is in reach. Never freed.
  static Outbox *connect(const Topic &topic);

  /// What the command tells each of its processes.
  [[nodiscard]] std::string_view settings();

  /// The command keeps each writer's records apart, and in order.
  using Writer = std::uint64_t;
  Writer addWriter();
  /// A record is one line of text, with its newline. If there is no room for it, the command learns that.
  void send(Writer writer, std::string_view record);

private:
  static constexpr std::uint64_t kSmallestView = std::uint64_t{1} << 20;
  static constexpr std::size_t kViewCount = 11;
  static_assert(kSmallestView << (kViewCount - 1) == kLargestLog);

  explicit Outbox(char *log) : views_{log} {}

  LogHeader &header() { return *reinterpret_cast<LogHeader *>(views_.front().load()); }
  /// The log's first `size` bytes, or null if there is no address space for them.
  char *view(std::uint64_t size);

  /// Mappings of the log's start, each twice as long as the one before, and made when it is first needed.
  std::array<std::atomic<char *>, kViewCount> views_;
};

} // namespace spawnsan::channel

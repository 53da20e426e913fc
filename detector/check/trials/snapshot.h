// A sleeping copy of the process, from a moment at which nothing was parallel. For each order it makes a copy
// of itself, confined so that it has no effect but on the mailbox.
#pragma once

#include "detector/check/trials/mailbox.h"

#include <chrono>
#include <span>

namespace spawnsan {

class Snapshot {
public:
  /// Where an order is left, and its copy answers.
  struct Desk;
  static constexpr std::size_t kDesks = 4;

  Snapshot() = default;
  Snapshot(const Snapshot &) = delete;
  Snapshot &operator=(const Snapshot &) = delete;

  /// Replaces the sleeping copy. Returns nothing here, and returns again in each of its copies, with the
  /// order. The `disposable` memory reads as zeros there.
  std::optional<std::vector<std::string>> take(const std::vector<std::span<char>> &disposable);
  /// Ends the copy.
  void drop();
  /// In the child of a fork, whose parent's copy it is.
  void disown();

  /// Null if no copy could be made. The desk is taken until awaitAnswer(), and its copy outlasts a take().
  Desk *start(const std::vector<std::string> &order, std::chrono::seconds spareTime);
  /// Returns true once the copy has called arrive(), or false if it ends before.
  static bool awaitArrival(Desk *desk);
  static bool hasAnswer(const Desk *desk);
  Answer awaitAnswer(Desk *desk);

  /// In the copy, which lets the original go on. From now on it may make copies of its own.
  void arrive();
  /// In the copy. How many of the cores are its own just now.
  [[nodiscard]] std::size_t shareOf(std::size_t cores) const;

private:
  struct Shared;

  std::vector<std::string> serve();
  /// Until the sleeping copy is ready for an order. False if it has died.
  bool awaitSleep();

  Shared *shared_ = nullptr;
  Desk *desk_ = nullptr; ///< In a copy, its own.
  long process_ = 0;
  std::uint64_t orders_ = 0;
  std::chrono::nanoseconds timeUsedBefore_{}; ///< At take().
};

} // namespace spawnsan

// A sleeping copy of the process, from a moment at which nothing was parallel. Each trial is a copy of that
// copy, confined so that it has no effect but on the mailbox.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spawnsan {

/// How a copy ended.
enum class Outcome : std::uint8_t {
  Crashed, ///< Unless it says otherwise.
  Finished,
  FinishedAfterWait, ///< The second strand could not end while the first was held.
  WentAstray,
  ReachedBound,
  Stopped,
  NeededInput,
  NeededCall,
  NotConfined,
  NoCopy,
};

class Snapshot {
public:
  struct Answer {
    Outcome outcome;
    long call = 0; ///< The system call that was refused.
    std::vector<std::string> messages{};
  };

  Snapshot() = default;
  Snapshot(const Snapshot &) = delete;
  Snapshot &operator=(const Snapshot &) = delete;

  /// Replaces the copy. Returns nothing here, and returns again in each trial, with its order. The
  /// `disposable` memory reads as zeros there.
  std::optional<std::string> take(const std::vector<std::span<char>> &disposable);
  /// Ends the copy.
  void drop();
  /// In the child of a fork, whose parent's copy it is.
  void disown();

  /// Waits for one trial.
  Answer run(std::string_view order);

  // In a trial:
  void send(std::string_view message);
  [[noreturn]] void leave(Outcome outcome, long call = 0);

private:
  struct Mailbox;

  std::string serve();
  void limitTrial() const;
  /// False if the copy has died.
  bool awaitAnswer();

  Mailbox *mailbox_ = nullptr;
  long process_ = 0;
  std::chrono::nanoseconds timeUsedBefore_{};
};

} // namespace spawnsan

// Memory that a process shares with its copies, which is all that they can change outside themselves.
#pragma once

#include "detector/check/trials/plan.h"
#include "runtime/platform/confinement.h"

#include <array>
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
  NeededMessage,
  NeededCall,
  NotConfined,
  NoCopy,
  NoPlan, ///< None was made, for want of a schedule that parts the two.
};

struct Ending {
  Outcome outcome;
  long call = 0; ///< The system call that was refused.
  Obstacles takes{};
  Point test{}; ///< As in Takes, when the hold ended.

  [[nodiscard]] bool isFinished() const {
    return outcome == Outcome::Finished || outcome == Outcome::FinishedAfterWait;
  }
};

struct Answer : Ending {
  std::vector<std::string> messages{};
};

class Mailbox {
public:
  /// False if there is no room.
  bool put(std::string_view message);
  std::vector<std::string> takeMessages();
  /// Whether the copy has said how it ended.
  [[nodiscard]] bool hasEnding() const { return ending_.outcome != Outcome::Crashed; }
  Answer takeAnswer() { return {ending_, takeMessages()}; }

  /// Returns true in a new copy of the process, which then reports here.
  bool startCopy(platform::Kinship kinship = platform::Kinship::Child);
  /// These two are for the copy's parent.
  [[nodiscard]] bool hasCopyEnded() const { return copy_ < 0 || platform::hasEnded(copy_); }
  void awaitCopy();
  /// Starts one, and awaits it.
  bool runCopy();
  [[nodiscard]] long copy() const { return copy_; }

  /// Of the running copy.
  static void send(std::string_view message);
  /// What it has come to if it dies.
  static void presume(const Ending &ending);
  [[noreturn]] static void leave(const Ending &ending);
  [[noreturn]] static void leave(Outcome outcome) { leave(Ending{outcome}); }

private:
  long copy_; ///< Negative if none could be made.
  Ending ending_;
  std::size_t used_;
  std::array<char, std::size_t{128} << 20> bytes_; ///< Each message after its size.
};

/// Zeroed, and shared with later copies. Null if there is no room.
void *mapShared(std::size_t size);

/// How many may run at once, since each may come to need as much memory as this process.
std::size_t affordableCopies();

} // namespace spawnsan

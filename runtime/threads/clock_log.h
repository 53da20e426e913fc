// What the clocks have said since a copy of the process was made. The copy hears the same, and so takes the
// same course through a loop with a deadline, or from a seed that is the time.
#pragma once

#include <array>
#include <ctime>

namespace spawnsan::threads {

/// It lies in memory that the process shares with its copies.
struct ClockLog {
  struct Reading {
    clockid_t clock;
    timespec time;
  };

  [[nodiscard]] bool isFull() const { return count == readings.size(); }

  std::size_t count;
  std::array<Reading, std::size_t{1} << 18> readings;
};

/// The checked run appends to it, and a copy reads from it. Null for neither.
extern constinit ClockLog *clockLog;
/// Where a copy reads next.
extern constinit std::size_t nextReading;

} // namespace spawnsan::threads

// Plans and traces as JSON. docs/witness.md describes the part that users keep.
#pragma once

#include "detector/witness/plan.h"

namespace spawnsan::witness {

/// How to run a program, and what counts as its result.
struct Subject {
  std::vector<std::string>
      sources; ///< Files and compiler flags. If there are none, `afterDashes` is a command.
  std::vector<std::string> afterDashes; ///< Otherwise it holds the program's arguments.
  std::vector<std::string> watchedFiles;
  std::vector<std::string> ignoredLines; ///< Regular expressions.
  std::optional<double> timeout;         ///< In seconds.
  std::optional<std::string> input;      ///< If absent, stdin gives it.
};

struct ScheduleFile {
  Plan plan;
  Subject subject{};
  std::string directory{}; ///< Where the subject runs, relative to the file.
  std::string object{};    ///< The name of the variable that the race is on, if it has one.
};

std::string encodeSchedule(const ScheduleFile &schedule);
/// Throws std::runtime_error, which says what is wrong with the file.
ScheduleFile readSchedule(const std::string &path);
/// The plan of what encodeSchedule gave. Throws std::runtime_error.
Plan decodePlan(std::string_view text);

std::string encodeTrace(const Trace &trace);
Trace decodeTrace(std::string_view text);

} // namespace spawnsan::witness

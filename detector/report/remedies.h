// Finds the changes that may end a cause. Each `suggest` function appends to its remedies, or gives its
// obstacle.
#pragma once

#include "detector/report/causes.h"
#include "detector/report/forks.h"

namespace spawnsan::report {

using Races = std::vector<const Race *>;

/// Whether the race is on the whole of a variable.
inline bool isScalar(const Race &race) {
  return !race.object.name.empty() && race.object.size != 0 && race.object.size <= race.first.size;
}

// remedy_waiting.cpp

/// A sync, a taskwait or a barrier in the interval, as late as may be.
void suggestWaiting(Cause &cause, const Interval &interval, Outlines &outlines);
void suggestDroppingNowait(Cause &cause, Outlines &outlines);

// remedy_privatising.cpp

/// Whether each iteration fills the variable of these races for itself.
bool isScratch(const Races &races, Outlines &outlines);
/// `variables` has the races of each, for which isScratch() holds.
void suggestPrivatising(Cause &cause, const std::vector<Races> &variables, Outlines &outlines);
/// `firstprivate`, for a task that reads what its creator goes on to change.
void suggestCapturing(Cause &cause, Outlines &outlines);

// remedy_combining.cpp

/// A reduction, a reducer or atomics. `onObject` has every race on the cause's object.
void suggestCombining(Cause &cause, const Races &onObject, Outlines &outlines);

} // namespace spawnsan::report

// The events of one serial run of a random program of teams and tasks.
#pragma once

#include "runtime/openmp/libomp_types.h"

#include <ostream>
#include <vector>

namespace spawnsan::oracle {

enum class TaskOp : std::uint8_t {
  Read,
  Write,
  Call,
  Return,
  BeginTeam, ///< Of `number` members.
  Enter,     ///< Member `number` starts, or goes on.
  Suspend,
  Arrive,
  Barrier,
  EndTeam,
  BeginWork, ///< In lane `number`, where zero is none.
  EndIteration,
  EndWork,
  BeginTask,
  EndTask,
  Wait,
  WaitFor,
  BeginGroup,
  EndGroup,
};

/// The first are shared. Then each member of the outermost team has kPrivateVariables of its own.
inline constexpr unsigned kSharedVariables = 10;
inline constexpr unsigned kPrivateVariables = 3;

struct TaskEvent {
  TaskOp op;
  unsigned number = 0; ///< Of an access, its variable.
  bool isLocked = false;
  bool isDeferred = true;
  bool isAwaited = false;
  bool collects = false; ///< The records run out first.
  std::vector<openmp::Dependence> dependences{};

  [[nodiscard]] bool isAccess() const { return op == TaskOp::Read || op == TaskOp::Write; }
};

using TaskTrace = std::vector<TaskEvent>;

/// What a family of traces stresses. Shares are in percent.
struct TaskRecipe {
  const char *name;
  unsigned traces;
  unsigned mostMembers = 2;
  unsigned groupShare = 0;
  unsigned dependenceShare = 0;
  unsigned workShare = 0;
  unsigned teamShare = 0;
  unsigned suspendShare = 0;
  unsigned lockShare = 0;
};

inline std::ostream &operator<<(std::ostream &out, const TaskRecipe &recipe) { return out << recipe.name; }

TaskTrace generate(const TaskRecipe &recipe, std::uint64_t seed);

void print(std::ostream &out, const TaskTrace &trace);

} // namespace spawnsan::oracle

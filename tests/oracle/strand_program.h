// A run of a program, as the events of runtime/abi/events.h, mixed with Cilk's spawns and syncs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace spawnsan::oracle {

enum class StrandOp : std::uint8_t {
  Read,
  Write,
  Call,
  Return,
  Fork,
  End,
  Next,
  Join,
  Pour,
  Release,
  Acquire,
  Drop, ///< Nobody will follow the token.
  Resume,
  Open, ///< A Cilk level, whose token takes its children.
  Sync,
};

/// How a strand begins.
enum class Start : std::uint8_t {
  Call,
  Piece, ///< It takes over its parent's innermost activation.
  Aside, ///< With a call on a new fiber, so that its parent can go on before it ends.
  Spawn, ///< As a child of the innermost Cilk level.
};

/// A strand is named by the index of its Fork, and so is the token that its children usually end in. The root
/// is 0. A level's token is named by its Open.
struct StrandEvent {
  StrandOp op;
  std::size_t strand = 0; ///< The one that is running. For a Resume, the one that goes on.
  std::size_t token = 0;
  std::size_t into = 0; ///< Of a Pour.
  unsigned variable = 0;
  bool isLocked = false;
  bool collects = false; ///< The records have run out just before.

  // Of a Fork:
  Start start = Start::Call;
  bool migrates = false;
  bool mayBeOvertaken = false;
  bool allowsOvertaking = false; ///< Events::allowOvertaking() comes just before.

  bool isJoinedLast = false; ///< Of the token that is named after this event.

  [[nodiscard]] bool isAccess() const { return op == StrandOp::Read || op == StrandOp::Write; }
};

/// The first event is the root's Call. By the last, the root has joined everything.
using StrandProgram = std::vector<StrandEvent>;

inline constexpr std::size_t kMostStrandEvents = 512;

/// The shares are percentages.
struct StrandRecipe {
  const char *name;
  unsigned programs;
  unsigned strayShare = 0; ///< Of the uses of a group, those that take any token.
  unsigned tokenShare = 0; ///< Of the steps, those that release, acquire, pour or drop.
  unsigned asideShare = 0; ///< Of the forks.
  unsigned spawnShare = 0; ///< Of the forks.
  unsigned lockShare = 0;  ///< Of the accesses.
};

const std::vector<StrandRecipe> &strandRecipes();

/// The program promises all that it truly can: see ForkTraits::mayBeOvertaken and Token::isJoinedLast.
StrandProgram generate(const StrandRecipe &recipe, std::uint64_t seed);

/// One event a line, numbered.
std::string listing(const StrandProgram &program);

} // namespace spawnsan::oracle

// A task's share of work that could have gone to others: the iterations of a loop, sections, or a `single`.
//
// Each *piece* is a strand that is parallel to the others, and to what the task does next. It is an
// iteration, or a chunk whose size the program gave.
#pragma once

#include "runtime/openmp/scope.h"

namespace spawnsan::openmp {

struct Task;

class Share {
public:
  struct Terms {
    StrandId construct; ///< A piece's id is this plus the number of its first iteration.
    Dealing dealing;
    Mobility mobility = Mobility::Piece;
    Token *group;
    void *label = nullptr; ///< As ForkTraits::construct.
    bool mayBeOvertaken = false;
    bool isJoinedAlone = false; ///< `group` is joined without the tasks that the pieces leave behind.
  };

  void begin(Task &task, const Terms &terms);
  /// Of `count` pieces that follow each other, starts the first.
  void beginPieces(std::uint64_t first, std::uint64_t count);
  void endIteration();
  void endPiece();
  void end();

  [[nodiscard]] bool isRunning(StrandId piece) const { return left_ != 0 && piece_.id == piece; }

private:
  Task *task_ = nullptr;
  Terms terms_{};
  Strand piece_;
  Scope scope_;
  std::uint64_t left_ = 0; ///< With the one that is running.
};

} // namespace spawnsan::openmp

// A task's share of work that could have gone to others: the iterations of a loop, sections, or a `single`.
//
// Each *piece* is a strand that is parallel to the others, and to what the task does next. It is an
// iteration, or a chunk whose size the program gave.
#pragma once

#include "runtime/openmp/scope.h"

#include <unordered_map>

namespace spawnsan::openmp {

struct Task;

/// Static loops with one trip count and one chunk size form a *series*: they give each piece to the same
/// member. This is what a piece leaves for its counterpart in the next loop.
struct SeriesPiece {
  Token done;
  std::unique_ptr<Scope> scope; ///< Null unless it left children.
  std::uint64_t taskwaits = 0;  ///< Its member's, by then.
};

struct Series {
  /// By the number of the piece's first iteration. Most leave nothing but their own work, on a track.
  std::unordered_map<std::uint64_t, SeriesPiece> pieces;
  Track firstTrack = 0; ///< That of iteration 0. Zero if the series has none.
};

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
    Series *series = nullptr;
    bool isFollowed = false;    ///< Another loop of the series may come before the next barrier.
    bool crossesPieces = false; ///< See kCrossesPiecesFlag.
    std::uint64_t loneSize = 0; ///< Of the whole loop, if nothing else is parallel to it.
  };

  void begin(Task &task, const Terms &terms);
  /// Of `count` pieces that follow each other, starts the first.
  void beginPieces(std::uint64_t first, std::uint64_t count);
  void endIteration();
  /// The running piece, which has done nothing yet, takes in the rest. Returns false if it cannot.
  bool mergePieces();
  void endPiece();
  void end();

  [[nodiscard]] std::uint64_t firstIteration() const { return piece_.dealing.number; }
  [[nodiscard]] std::uint64_t loneSize() const { return terms_.loneSize; }
  [[nodiscard]] bool isRunning(StrandId piece) const { return left_ != 0 && piece_.id == piece; }

private:
  void joinSeries();
  void followCounterpart();
  void closePiece();

  Task *task_ = nullptr;
  Terms terms_{};
  Strand piece_;
  Scope scope_;
  std::unique_ptr<Scope> lastingScope_; ///< In place of that, for a piece of a series.
  std::uint64_t left_ = 0;              ///< With the one that is running.
  bool leavesOnTracks_ = false;
};

} // namespace spawnsan::openmp

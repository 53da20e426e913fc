// Teams, their members, and the tasks that those run.
//
// Between two barriers each member is a child of the strand that made the team. At a barrier they all end,
// that strand joins them and their tasks, and it forks them again.
#pragma once

#include "runtime/openmp/loop_share.h"
#include "runtime/openmp/settings.h"
#include "runtime/openmp/share.h"
#include "runtime/strands/fiber.h"

#include <array>
#include <functional>
#include <map>

namespace spawnsan::openmp {

namespace host = strands::host;

class Team;
struct Member;
struct Reductions;
struct ReductionCopy;

/// Of a region, a worksharing construct or a taskgroup.
struct Cancellation {
  bool isActive = false;
  unsigned pointsPassed = 0; ///< Since it began, or became active.
  Cancellation *outer = nullptr;
};

/// An explicit one starts as soon as it is made.
struct Task {
  Task(Member &runner, Task *parent, const Settings &inherited);
  Task(const Task &) = delete;
  Task &operator=(const Task &) = delete;

  Member &member;
  Task
      *creator; ///< Of a member's own task, the one that made the team. An explicit task may outlive its own.
  std::uint64_t identity;
  Settings settings;
  Strand strand; ///< Unused if it is not deferred.
  Scope ownScope;
  Scope *scope = &ownScope; ///< Or that of the piece that it is running.
  Share *share = nullptr;
  Reductions *reductions = nullptr; ///< The innermost that it can take part in.
  std::vector<ReductionCopy *> copies;
  Cancellation *group = nullptr; ///< The innermost taskgroup's, if cancellation is allowed.
  unsigned fiberDepth = 0; ///< How many of its ancestors, with itself, are tasks on fibers of their own.
  bool isFinal = false;
  bool hasMadeTasks = false;
};

/// A worksharing construct.
struct Work {
  StrandId id = 0;
  std::uint64_t series = 0; ///< Zero, or the same for the static loops that are sure to be dealt alike.
  std::uint64_t shape = 0;  ///< As in Dealing.
  // As in Share::Terms:
  bool isFollowed = false;
  bool crossesPieces = false;
  std::uint64_t loneSize = 0;
};

/// The loop that a member is in.
struct Loop {
  DealtShare share;
  Work work;
  std::uint64_t lastPiece = 0; ///< Its first iteration.
  std::uint64_t base = 0;      ///< The index of iteration 0.
  std::uint64_t iteration = 0; ///< Kept in an ordered loop only.
  Chunk next;                  ///< Of a static loop whose code has come back for more.
  Chunk rest{};                ///< Of a chunk that is handed out in parts.
  bool keepsChunksWhole = false;
  bool isOrdered = false;
  bool passesChunksOn = false; ///< See kPassesChunksOnFlag.
  bool takesLocks = false;
  bool hasPassedSeveral = false; ///< In the chunk that is running.
  bool hasMadeTeam = false;      ///< Of several threads.
  bool isDispatched = false;
  bool isLeft = false; ///< Because it was cancelled.
};

/// A loop in code that GCC built, which counts from `start` by `step` up to `end`.
struct GccLoop {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t step = 1;
  Chunk rest{};
  std::size_t dimensions = 0; ///< Of a doacross loop.
  bool isOrdered = false;
  bool isInIteration = false;
};

struct OrderedLoop {
  std::uint64_t turn = 0; ///< The iteration whose turn it is.
  Token earlierTurns;
};

struct DoacrossLoop {
  std::vector<std::int64_t> extents;
  std::vector<bool> isPosted;
  std::vector<Token> sources;
};

struct Member {
  enum class State : std::uint8_t { Running, AtBarrier, Finished };

  Member(Team &own, unsigned place, Task *creator, const Settings &settings)
      : team(own), number(place), task(*this, creator, settings) {}

  /// Not from inside an explicit task, or a construct that only part of the team runs.
  [[nodiscard]] bool canMeetTeam() const;

  /// The same for every member that meets the next worksharing construct.
  StrandId takeConstructId();
  void beginWork(const Work &work);
  void beginPieces(std::uint64_t first, std::uint64_t count);
  void endWork();

  Team &team;
  unsigned number;
  Task task;
  strands::Fiber fiber; ///< The primary runs on its creator's instead.
  strands::Worker *worker = nullptr;
  State state = State::Running;
  bool isHired = false; ///< From a barrier, it runs a task that the director has detached.
  Loop loop;
  GccLoop gccLoop;
  std::shared_ptr<void> gccMemory; ///< What the members share for their last construct that needed any.
  Share share;
  unsigned openWork = 0;
  std::uint64_t constructs = 0;
  std::uint64_t reductions = 0;
  std::uint64_t singles = 0;
  std::uint64_t taskwaits = 0; ///< Outside every piece and task.
  // Since the last barrier:
  Token earlierCode; ///< Its own strands that have ended.
  unsigned orderedLoops = 0;
  unsigned doacrossLoops = 0;
};

struct Lock;

class Team {
public:
  enum class Kind : std::uint8_t {
    Threads,
    OneSingle, ///< Threads that do nothing but meet one such block.
    OneMaster,
    League,
  };

  /// `creator` is null for the team of one that a thread starts in.
  Team(Task *creator, unsigned size, Kind kind = Kind::Threads);

  /// Returns when every member has run `body`.
  void run(std::function<void()> body);
  void barrier(Member &member);
  /// Whether the region had been cancelled when the last barrier opened.
  [[nodiscard]] bool wasCancelled() const { return wasCancelled_; }

  [[nodiscard]] bool isParallel() const { return size_ > 1; }
  /// Otherwise one member runs all that is not a task, as part of the strand that made the team. The first of
  /// its tasks then begins a phase. A director may give a block to any member.
  [[nodiscard]] bool hasMemberStrands() const {
    return isParallel() && (kind_ == Kind::Threads || isLeague() || !isAlone_ || strands::director);
  }
  /// Nothing outside it is parallel to it.
  [[nodiscard]] bool isAlone() const { return isAlone_; }
  [[nodiscard]] unsigned size() const { return size_; }
  [[nodiscard]] StrandId id() const { return id_; }
  [[nodiscard]] Member &primary() { return members_.front(); }
  /// The one that a trial gives some of this member's work to.
  [[nodiscard]] Member &neighbourOf(unsigned member) { return members_[(member + 1) % size_]; }
  /// The member of the enclosing team that made this one.
  [[nodiscard]] Member *parent() const { return creator_ ? &creator_->member : nullptr; }
  [[nodiscard]] bool isLeague() const { return kind_ == Kind::League; }
  /// These two count parallel regions only.
  [[nodiscard]] int level() const { return level_; }
  [[nodiscard]] int activeLevel() const { return activeLevel_; }

  /// What the next barrier waits for.
  Gathering phase;
  // Since the last barrier:
  std::map<std::uint64_t, Series> series;
  Cancellation workCancellation;
  std::deque<OrderedLoop> orderedLoops;
  std::deque<DoacrossLoop> doacrossLoops;
  void *copyprivateSource = nullptr;

  Cancellation cancellation;
  /// Members combine the results of one construct in turn. That does not keep out another construct's.
  std::array<char, 61> combiningLocks{};
  /// In a league, a lock or a critical section excludes only the threads of one team.
  std::map<std::pair<unsigned, const void *>, std::shared_ptr<Lock>> locks;
  /// By construct, with how many members have taken it, until all have.
  std::map<StrandId, std::pair<std::shared_ptr<void>, unsigned>> gccMemory;

private:
  static void start(Member &member);
  void runOn(Member &member);
  void runOneBlock();
  void runOnAll();
  unsigned runAllButLastWave(strands::Worker &lender);
  void runBody(Member &member);
  void beginPhase(Member &member);
  bool arrive(Member &member, Member::State state);

  Task *creator_;
  unsigned size_;
  Kind kind_;
  int level_ = 0;
  int activeLevel_ = 0;
  std::deque<Member> members_;
  std::function<void()> body_;
  StrandId id_ = 0;
  void *construct_ = nullptr;
  unsigned running_ = 0; ///< Members.
  std::uint64_t barriersPassed_ = 0;
  bool isAlone_ = !strands::hasCompany() && !host::isInParallelCode();
  bool isOver_ = false;
  bool wasCancelled_ = false;
};

/// For a thread that has no fibers.
extern constinit thread_local Task *taskOfThread;

/// Null until the thread first uses OpenMP.
inline Task *runningTask() {
  return strands::runningFiber ? static_cast<Task *>(strands::runningFiber->task) : taskOfThread;
}

inline void setRunningTask(Task *task) {
  if (strands::runningFiber)
    strands::runningFiber->task = task;
  else
    taskOfThread = task;
}

Task &startInitialTask();

inline Task &currentTask() {
  Task *task = runningTask();
  return task ? *task : startInitialTask();
}
inline Member &currentMember() { return currentTask().member; }
inline Team &currentTeam() { return currentMember().team; }

/// For a construct that the whole team must meet.
Member &memberAtTeamConstruct();

/// The program has learnt which member runs it.
void revealMember();

} // namespace spawnsan::openmp

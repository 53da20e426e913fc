// What a TaskGraph keeps for each team and each task that has begun and not ended.
#pragma once

#include "detector/core/order/member_stack.h"
#include "detector/core/order/sibling_order.h"

#include <deque>
#include <map>

namespace spawnsan::frames {

struct Task;
struct Member;
struct Team;

/// Finished strands that stand alike to what runs later.
struct Bag {
  enum Kind : std::uint8_t {
    Children,   ///< Of the owner, with what they have joined.
    Dependent,  ///< One such child, which later ones may follow.
    Escaped,    ///< Tasks that their creators did not wait for. Only a group or a barrier does.
    Iterations, ///< That the owner ran. They are in series with it on its private memory, and in their lane.
    Orphans,    ///< Children of those iterations. A wait makes them count as the iterations do.
    Suspended,  ///< What is in series with a member that had to make way for another.
    Arrived,    ///< All that a member did since the last barrier.
  };

  Kind kind;
  Task *owner;
  Lane lane;
  /// Of a Dependent, its SiblingNumber. Of Iterations, the ordered loop whose turns they have taken, or zero.
  std::uint32_t number = 0;
};

struct Dependents {
  SiblingOrder order;
  std::deque<Bag> bags;
};

struct Group {
  RecordId first;
  SiblingNumber firstDependent;
};

/// The construct whose iterations a task is running.
struct Work {
  WorkTraits traits;
  RecordId first;
  RecordId iterationFirst;
  const FrameWord *activation; ///< Of a member's loop.
  bool keepsEveryReader;
};

struct LaneBags {
  Bag iterations;
  Bag orphans;
};

struct Task {
  Task(Member &runner, RecordId firstRecord)
      : member(runner), first(firstRecord), firstAllocation(firstRecord) {}

  Member &member;
  RecordId first; ///< Of a member, since the last barrier.
  RecordId firstAllocation;
  std::span<const char> stack;
  std::span<const char> data;
  Bag *destination = nullptr;    ///< Null unless it is deferred.
  Locksets::Holdings otherLocks; ///< Its creator's while it runs, or a member's own while that does not.
  std::optional<unsigned> boundTo;

  bool keepsEveryReader = false;
  /// An ancestor has finished iterations, which may be in series with some of its accesses and not with
  /// others.
  bool isBelowIterations = false;
  /// An ancestor could wait for earlier children, and not for what escapes from this task.
  bool isBelowWaiter = false;

  Bag children{Bag::Children, this, {}};
  std::optional<RecordId> firstChild; ///< Of those that it has not waited for.
  bool mustWait = false;
  std::unique_ptr<Dependents> dependents;
  std::vector<Group> groups;

  std::optional<Work> work;
  Bag iterations{Bag::Iterations, this, {}}; ///< Of `work`.
  bool hasIterations = false;
  std::map<Lane, LaneBags> lanes;
};

struct RecordRange {
  RecordId begin;
  RecordId end;
};

struct Member : Task {
  Member(Team &own, unsigned place, RecordId firstRecord)
      : Task(*this, firstRecord), team(own), number(place) {}

  Team &team;
  unsigned number;
  /// Its explicit tasks, outermost first. Those past `depth` have ended, and are kept for their storage.
  std::vector<std::unique_ptr<std::optional<Task>>> tasks;
  std::size_t depth = 0;
  MemberStack activations;
  RecordId firstSerial = first; ///< No earlier record is in series with this member alone.
  bool hasArrived = true;
  bool knowsNumber = false;
  bool holdsNumberLock = false;
  LockId numberLock = 0; ///< Held by the tasks that are bound to it, which therefore exclude each other.
  /// When it ran before the last barrier, apart from the blocks that one member runs for all.
  std::vector<RecordRange> past;

  Bag escaped{Bag::Escaped, this, {}};
  Bag suspended{Bag::Suspended, this, {}};
  Bag arrived{Bag::Arrived, this, {}};
  std::deque<Bag> orderedLoops;
  std::uint32_t turnTaken = 0; ///< The ordered loop in whose ordered region this iteration has been.

  Task &innermost() { return depth == 0 ? *this : **tasks[depth - 1]; }
};

struct Team {
  std::deque<Member> members;
  Member *running = nullptr;
  FrameWord *base;   ///< The last word of the activation that made the team.
  std::size_t level; ///< In the SP-bags.
  RecordId first;    ///< Since the last barrier.
  Locksets::Holdings locks;
  Locksets::Holdings creatorsLocks;
  LockId combiningLock = 0;
  bool isInterleaved = false; ///< Since the last barrier.
  bool hasBoundTasks = false;
};

} // namespace spawnsan::frames

// Reachability among teams and tasks, which are not series-parallel: a task need not wait for its children,
// a wait passes over grandchildren, and dependences order any two siblings.
//
// Finished strands go into bags, which count as parallel, so that an inlined check finds every conflict. The
// slow path then asks whether the bag really is. One reader for each byte is enough wherever every bag is
// sure to outlast the running strand, as in the SP-bags; elsewhere the detector keeps a reader for each bag.
#pragma once

#include "detector/core/order/task_frames.h"
#include "detector/core/order/timeline.h"

namespace spawnsan {

/// Where the graph took for granted what it cannot see.
struct Assumptions {
  bool numberedSlots = false; ///< Strands that saw the same member's number were taken to be in series.
  bool ownBlocks = false;     ///< A block that a member had allocated was taken to be private to it.
};

class TaskGraph : public TaskEvents, Reachability {
public:
  TaskGraph(Detector &detector, Findings &findings);

  void beginTeam(unsigned size, const void *frame) override;
  void enterMember(unsigned number, std::span<const char> stack) override;
  void suspendMember() override;
  void arrive() override;
  void passBarrier() override;
  void endTeam() override;

  void beginWork(const WorkTraits &traits) override;
  void endIteration() override;
  void endWork() override;
  void beginOrdered() override;
  void endOrdered() override;
  void beginCombining() override;
  void endCombining() override;

  void revealMember(unsigned levelsOut) override;
  void bindTask(unsigned number) override;

  void prepareTask() override { prepared_ = now(); }
  void beginTask(const TaskTraits &traits) override;
  void endTask() override;
  void waitForChildren() override;
  void waitFor(std::span<const SiblingNumber> children) override;
  void beginGroup() override;
  void endGroup() override;

  [[nodiscard]] bool hasTeam() const { return !teams_.empty(); }
  /// No event may come while a sync region inside a team has children.
  [[nodiscard]] bool isInsideSpawn() const {
    return hasTeam() && detector_.bags().depth() != teams_.back()->level;
  }
  Assumptions takeAssumptions() { return std::exchange(assumptions_, {}); }

private:
  using Bag = frames::Bag;
  using Task = frames::Task;
  using Member = frames::Member;
  using Team = frames::Team;

  Relation relate(Handle earlier, std::uintptr_t address) override;
  [[nodiscard]] const void *bagOf(Handle handle) const override;
  void forEachBoundary(const std::function<void(RecordId &)> &visit) override;
  void forEachHandle(const std::function<void(Handle &)> &visit) override;

  bool precedes(const Bag &bag, std::uintptr_t address);
  bool isPrivate(const Task &task, std::uintptr_t address);
  [[nodiscard]] bool hasAllocated(const Task &task, RecordId record) const;

  [[nodiscard]] RecordId now() const { return detector_.state().header.nextRecord; }
  [[nodiscard]] bool mustKeepEveryReader() const;
  /// Tells the detector, after any change of the running strand.
  void resume(Task &task);
  void leaveMember();
  void retireIteration(Task &task, Bag &bag);
  static frames::LaneBags &bagsOf(Task &task, Lane lane);
  /// A Timeline::rearrange that may put records in series.
  template <class Fate> void join(RecordId first, Fate fate) {
    Member &member = task_->member;
    member.firstSerial = std::min(member.firstSerial, first);
    timeline_.rearrange(first, fate);
  }

  Detector &detector_;
  Findings &findings_;
  Timeline<Bag> timeline_;
  std::vector<std::unique_ptr<Team>> teams_; ///< Outermost first.
  Task *task_ = nullptr;                     ///< Null between members.
  bool keepsEveryReader_ = false;
  std::optional<RecordId> prepared_;
  std::uintptr_t lastBlock_ = 0;
  Assumptions assumptions_;
};

} // namespace spawnsan

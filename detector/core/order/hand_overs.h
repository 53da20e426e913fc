// Whether a chain of releases and acquires leads from an earlier access to the running strand, in this run.
//
// These are vector clocks with an entry for each worker, since a chain goes on from a strand to the next that
// its worker runs. Only one worker runs at a time, so a time is a RecordId: a release covers the records made
// before it, and the releasing strand's activations get new ones.
#pragma once

#include "detector/core/order/clock_table.h"
#include "runtime/abi/hot_state.h"

#include <functional>
#include <vector>

namespace spawnsan {

class HandOvers {
public:
  /// Zero where nothing is known.
  using Clock = std::vector<RecordId>;

  /// What a strand has got from its own releases and acquires, and from those of the strands that it follows.
  struct Knowledge {
    Clock acquired;
    Clock atFence;
    Clock seen; ///< By relaxed reads.

    void clear() {
      for (Clock *clock : {&acquired, &atFence, &seen}) clock->clear();
    }
  };

  /// What the strands that ended in a group knew.
  struct Stamp {
    static constexpr unsigned kNone = ~0U;
    static constexpr unsigned kSeveral = ~1U;

    Clock acquired;
    Clock past; ///< Of no use to their own worker.
    unsigned worker = kNone;
  };

  explicit HandOvers(const HotState &state) : state_(state), workers_(1), turns_{{kFirstRecord, 0}} {}

  /// Nothing is parallel to the running strand any more.
  void reset();

  void runOn(unsigned worker);
  [[nodiscard]] unsigned worker() const { return turns_.back().worker; }
  [[nodiscard]] unsigned workerOf(Handle access) const;

  [[nodiscard]] bool leadFrom(Handle access) const;
  [[nodiscard]] bool anyMade() const { return objects_.size() != 0; }
  /// Also true after a fence, which may release later.
  [[nodiscard]] bool anyBegun() const { return hasReleased_; }

  /// A store starts a new release sequence. An update, or an unlock, continues the object's.
  enum class Sequence : bool { Continued, New };
  void release(std::uintptr_t object, Sequence sequence);
  void acquire(std::uintptr_t object);
  // These hand over only what a fence has released, or will acquire.
  void writeRelaxed(std::uintptr_t object, Sequence sequence);
  void readRelaxed(std::uintptr_t object);
  void releaseByFence();
  void acquireByFence();

  // The program's structure carries a chain on from one worker to another.
  void stamp(Stamp &stamp) const;
  static void merge(Stamp &into, const Stamp &from);
  void learn(const Stamp &stamp);
  void passOnTo(unsigned worker);

  /// Around a strand that may leave its worker nothing, since the next could as well run on another.
  void save(Knowledge &saved) const {
    if (hasReleased_)
      saved = workers_[worker()];
    else
      saved.clear();
  }
  void restore(const Knowledge &saved) {
    if (hasReleased_) static_cast<Knowledge &>(running()) = saved;
  }

  void beforeCollection();
  void forEachBoundary(const std::function<void(RecordId &)> &visit);
  static void forEachBoundary(Knowledge &knowledge, const std::function<void(RecordId &)> &visit);
  static void forEachBoundary(Stamp &stamp, const std::function<void(RecordId &)> &visit);
  void afterCollection();

private:
  struct Worker : Knowledge {
    Clock past; ///< What only the program's structure put before it. Its releases hand that over too.
  };
  struct Turn {
    RecordId begin;
    unsigned worker;
  };

  [[nodiscard]] RecordId now() const { return state_.header.nextRecord; }
  Worker &running() { return workers_[worker()]; }
  /// All that the running worker has done or knows.
  void addPresent(Clock &clock) const;
  void take(std::span<const RecordId> released);

  const HotState &state_;
  std::vector<Worker> workers_;
  std::vector<Turn> turns_;
  ClockTable objects_;
  Clock forgotten_;      ///< Of the objects that there was no room for. Any acquire may be of one of them.
  RecordId horizon_ = 0; ///< No acquired release is later.
  bool isInUse_ = false;
  bool hasReleased_ = false;
};

} // namespace spawnsan

// Runs in a copy that repeats the checked run, and remembers where each record was made.
#pragma once

#include "detector/check/trials/doubts.h"
#include "detector/check/trials/hearsay.h"
#include "detector/core/detector.h"
#include "runtime/strands/detour.h"

#include <deque>
#include <memory>
#include <memory_resource>
#include <unordered_map>

namespace spawnsan {

class Locator final : public strands::Observer, RecordKeeper {
public:
  /// `pause` is called whenever no check is in progress.
  Locator(Detector &detector, std::function<void()> pause);

  /// For a conflict with the access that is being made.
  [[nodiscard]] Whereabouts find(Handle first, Grounds grounds) const;
  /// The access that is being made races with that write. It may be a flag, and then hands nothing over.
  void noteRacingRead(Handle write, bool isAtomic);

  void began(Strand &strand) override;
  void reaches(Strand &strand, strands::Step step, const volatile void *object) override;
  void reads(Strand &strand, const volatile void *object, bool acquires) override;
  void ends(Strand &strand) override;
  void runs(Strand &strand) override;
  void polled() override;
  void mustStop() override {}

private:
  using Time = SearchTime;

  /// After one, or after a Step::Park, another worker may go on with the strand.
  struct Spawn {
    Point point;
    std::size_t depth = 0;
  };

  struct Wait {
    Point point;
    std::size_t depth = 0;
    std::size_t isolatedAt = 0; ///< The depth of the strand that isolated it.
  };

  struct Ancestry {
    Side strand;
    std::shared_ptr<Ancestry> parent;
    std::size_t depth = 0;
    std::uint64_t sharedForks = 0; ///< As in Whereabouts.
    std::int64_t workBefore = 0;
    Spawn lastSpawn{}; ///< Its own, or else its parent's.
    Wait lastWait{};   ///< The same.
    std::uint64_t forks = 0;
    Time lastStep = 0; ///< At a lock or an atomic, by it or a descendant that has ended.
    Hops lastHops{};
    Hearsay hearsay{};
  };
  using Path = std::shared_ptr<Ancestry>;

  struct Write {
    StrandId strand;
    Time time;
    bool releases;
    bool isUpdate;
    Hops before;
  };

  struct Moment {
    RecordId begin;
    Path path;
    Time time = 0;
    std::uint32_t steps = 0;
    Spawn lastSpawn{};
    Wait lastWait{};
    Spawn harmlessSpawn{}; ///< It starts no moment, so an access may lie on either side of it.
  };

  [[nodiscard]] std::int64_t work() const;
  [[nodiscard]] const Path &pathOf(const Strand *strand) const;
  [[nodiscard]] const Moment &momentOf(Handle access) const;
  void addHop(const Strand &reader, std::uintptr_t site, const Write &write, bool acquires);
  void noteMoment(const Strand &strand);
  void noteSpawn(const Strand &strand);
  static std::array<const Ancestry *, 3> findSides(Whereabouts &where, const Ancestry *first,
                                                   const Ancestry *second);

  void forEachBoundary(const std::function<void(RecordId &)> &visit) override;
  void afterCollection() override;

  template <class T> auto share(T &&value) {
    return std::allocate_shared<std::remove_cvref_t<T>>(std::pmr::polymorphic_allocator<>(&memory_),
                                                        std::forward<T>(value));
  }

  /// Small blocks among the program's would spread those, and their shadow, over gigabytes.
  std::pmr::unsynchronized_pool_resource memory_;
  Detector &detector_;
  std::function<void()> pause_;
  Path root_;
  std::pair<const Strand *, Hearsay> lastEnded_{};
  std::pair<const Strand *, const volatile void *> lastRead_{}; ///< Until the next step.
  std::pmr::unordered_map<const Strand *, Path> paths_{&memory_};
  std::unordered_map<const volatile void *, Write> writes_;
  std::unordered_map<unsigned, Time> lastSteps_;             ///< By worker, as in Ancestry.
  std::unordered_map<StrandId, std::uint64_t> forksByChild_; ///< For the children that have yet to begin.
  std::pmr::deque<Moment> moments_{&memory_};
  Time time_ = 0;
  std::uint64_t plainPolls_ = 0;
  std::array<Hop, 1 + strands::kMostRelays> plainPollers_{}; ///< The latest strands to poll a plain flag.
  std::uint64_t forks_ = 0;
};

} // namespace spawnsan

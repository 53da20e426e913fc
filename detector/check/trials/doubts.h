// Decides which conflicts are doubts, and keeps one for each two places, object and grounds.
#pragma once

#include "detector/check/findings/race_log.h"

#include <deque>
#include <map>

namespace spawnsan {

struct Grounds {
  bool isOnOneWorker = false;
  bool dependsOnWorker = false; ///< On two workers the bytes or the locks may differ.
  bool isHandedOver = false;

  [[nodiscard]] bool any() const { return dependsOnWorker || isHandedOver; }

  friend auto operator<=>(const Grounds &, const Grounds &) = default;
};

/// The same in every copy of the process.
struct DoubtKey {
  // Places in the user's code.
  std::uint64_t first;
  std::uint64_t second;
  ObjectKey object;
  Grounds grounds;
  std::uint64_t callers = 0; ///< Of both places.
  std::uint64_t allocators =
      0; ///< The callers of the object's allocation, which `object` leaves out for a hand-over.

  [[nodiscard]] DoubtKey withNoCallers() const { return {first, second, object, grounds}; }
  [[nodiscard]] DoubtKey withNoGrounds() const {
    return {first, second, {object.storage, {object.origin[0]}}, {}, callers, allocators};
  }

  friend auto operator<=>(const DoubtKey &, const DoubtKey &) = default;
};

struct Doubt {
  enum class State : std::uint8_t {
    Pending,
    Untried, ///< Until it arises again.
    Abandoned,
    Excused,
    Raced,
  };

  DoubtKey key;
  Finding finding;
  report::RaceKey race; ///< That it would be.
  State state = State::Pending;
  std::string obstacle{};               ///< To its trial.
  std::uint64_t lastPhase = UINT64_MAX; ///< In which it arose.
  bool isOfDistinctWorker = false;      ///< When it was raised.
  bool wasExcused = false;              ///< In an earlier phase. A further trial then need not finish.
};

class Doubts {
public:
  struct Doubted {
    Ruling ruling;
    Bytes alike; ///< As in Findings.
  };

  explicit Doubts(Checker &checker) : checker_(checker) {}

  /// For a conflict that is not protected, or with `isLocked` for one under a common lock that may be the
  /// worker's own. Returns nothing if it is no doubt.
  std::optional<Doubted> consider(const Conflict &conflict, bool isLocked);

  /// Null if it is known already.
  Doubt *add(const DoubtKey &key, Finding finding);
  Doubt *find(const DoubtKey &key);
  std::deque<Doubt> &all() { return all_; }
  /// In a copy, which must raise again those that are not settled.
  void reopenUnsettled();
  void clear();

private:
  /// Spares the search for the object.
  struct Recent {
    std::uint64_t first = 0;
    std::uint64_t second = 0;
    std::uint64_t callers = 0;
    Grounds grounds;
    std::uint64_t phase = 0; ///< A later one may have another object there.
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    Doubt *doubt = nullptr;
  };
  /// Spares all of that, for a loop whose accesses keep meeting the same earlier ones.
  struct RecentPair {
    Handle first = kNobody;
    Handle second = kNobody;
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    Doubt *doubt = nullptr;
  };
  /// The innermost two places in the user's code, or zeros.
  using Places = std::array<std::uint64_t, 2>;
  struct RecentSite {
    Handle handle = kNobody;
    Places places{};
  };
  struct RecentLocation {
    const Location *location = nullptr;
    Places places{};
  };

  /// Null, or with no `doubt`, if the conflict is none.
  const Recent *classify(const Conflict &conflict, bool isLocked);
  void forgetHandles();
  Doubt *findOrStandIn(const DoubtKey &key);
  Doubt *findVariantOf(const DoubtKey &key);
  Places placesOf(Handle access);
  Places placesAt(const Location &location);
  /// Empty if the address is in none of the running worker's.
  std::span<const char> threadLocalsAround(std::uintptr_t address);

  Checker &checker_;
  std::deque<Doubt> all_;
  std::map<DoubtKey, Doubt *> byKey_;
  std::vector<Recent> recent_;
  std::vector<RecentPair> recentPairs_;
  std::vector<RecentSite> recentSites_;
  std::vector<RecentLocation> recentLocations_;
  std::vector<std::pair<Handle, Places>>
      unknown_; ///< Kept between calls of placesOf(), to spare an allocation.
  std::size_t collections_ = 0;
  std::size_t variants_ = 0; ///< Doubts that differ from an earlier one only in their callers.
  std::vector<std::vector<std::span<const char>>> threadLocals_; ///< By worker.
};

} // namespace spawnsan

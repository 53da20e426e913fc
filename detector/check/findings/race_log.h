// Makes one race of all the conflicts between two places in the source, on one object.
#pragma once

#include "detector/check/findings/reporter.h"
#include "detector/check/findings/triage.h"
#include "detector/check/memory/objects.h"
#include "detector/report/race_id.h"

#include <unordered_set>

namespace spawnsan {

struct Checker;

/// A race that has not been judged yet.
struct Finding {
  report::Race race;
  Excuse excuse{};

  [[nodiscard]] bool isDescribed() const { return !race.second.stack.empty(); }
};

class RaceLog final : public Findings {
public:
  static constexpr std::size_t kMaxRaces = 10'000;

  explicit RaceLog(Checker &checker);

  Ruling exempt(const Conflict &conflict) override;
  void cannotVouch(std::string_view reason) override;
  Label labelOf(Handle access) override;
  bool isWatched(Handle access) override;

  Finding describe(const Conflict &conflict);
  /// A trial found it.
  void adopt(Finding finding);
  /// Returns whether a rule, a comment or the baseline accepts it.
  bool adoptIfSuppressed(Finding finding);
  [[nodiscard]] bool hasAny() const { return !byKey_.empty(); }
  [[nodiscard]] bool isKnown(const Finding &finding) const;
  /// From now on no access stands in for one at another place.
  void watchEverything();

  /// The call that the program is making starts a thread.
  void noteThreadStart();
  /// The program is in a reduction of floating-point numbers.
  void noteRounding();
  /// Adds the notes on where the result may still depend on the schedule.
  void summarise();

private:
  /// The two accesses, and the rule that matches either call chain.
  using Places = std::tuple<const Location *, const Location *, const report::Rule *>;
  struct PlacesHash {
    std::size_t operator()(const Places &places) const {
      return (std::bit_cast<std::size_t>(get<0>(places)) * 31) + std::bit_cast<std::size_t>(get<1>(places));
    }
  };

  struct Known {
    std::size_t index; ///< The reporter's.
    Ruling ruling;
  };

  Ruling race(const Conflict &conflict) override;
  Ruling judgeGuess(const Conflict &conflict, const Places &places);
  Ruling count(Known known);
  [[nodiscard]] Places placesOf(const Conflict &conflict) const;
  [[nodiscard]] report::Access accessOf(Handle handle, bool writes, std::size_t size) const;
  bool showThreadStart(report::Access &access, Handle handle) const;
  void noteExemptPlace(Handle access);
  Ruling logRace(const Conflict &conflict);
  Known add(Finding finding, Ruling ruling);

  Checker &checker_;
  Triage triage_;
  /// A place has a Location for each copy that inlining made of it, so `byKey_` has the last word.
  std::unordered_map<Places, std::map<ObjectKey, Known>, PlacesHash> byPlaces_;
  std::map<std::pair<report::RaceKey, const report::Rule *>, Known> byKey_;
  std::map<std::pair<Places, ObjectKey>, Ruling> guesses_;
  std::unordered_set<const Location *> exemptPlaces_;
  std::unordered_set<const Location *> roundingPlaces_;
  std::unordered_set<const Site *> threadStarts_;
  bool watchesEverything_ = false;
};

} // namespace spawnsan

// What each event of a StrandProgram follows, as an explicit set. It shares no idea with the analyses.
#pragma once

#include "tests/oracle/strand_program.h"

#include <bitset>
#include <map>

namespace spawnsan::oracle {

class StrandDag {
public:
  using EventSet = std::bitset<kMostStrandEvents>;

  StrandDag() = default;
  explicit StrandDag(const StrandProgram &program) {
    for (const StrandEvent &event : program) add(event);
  }

  void add(const StrandEvent &event);

  /// The accesses, Forks and Nexts up to this event. A Fork or a Next belongs to the new strand.
  [[nodiscard]] const EventSet &before(std::size_t event) const { return before_[event]; }

  /// A token need not pass on what a strand had from its parent at the fork. So whoever follows the token
  /// is in doubt about those events, until it follows them by another way too.
  [[nodiscard]] bool isInDoubt(std::size_t strand) const;
  [[nodiscard]] bool wouldBeInDoubt(std::size_t strand, std::size_t token) const;

private:
  struct Past {
    EventSet sure;
    EventSet all;

    void operator|=(const Past &other) {
      sure |= other.sure;
      all |= other.all;
    }
  };
  struct Strand {
    Past inherited;
    Past own;

    [[nodiscard]] Past whole() const { return {inherited.sure | own.sure, inherited.all | own.all}; }
    [[nodiscard]] Past given() const { return {own.sure, whole().all}; }
  };

  std::map<std::size_t, Strand> strands_;
  std::map<std::size_t, Past> tokens_;
  std::vector<EventSet> before_;
};

} // namespace spawnsan::oracle

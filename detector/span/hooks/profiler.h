// Follows one thread of a profiled program, and feeds the Meter.
#pragma once

#include "detector/span/meter.h"
#include "detector/span/profile.h"
#include "detector/span/strand_meter.h"
#include "detector/span/strand_timer.h"

#include <set>
#include <utility>

namespace spawnsan::span {

class Profiler {
public:
  explicit Profiler(Tally &tally);

  void addCounters(std::span<Counter> counters) { tables_.push_back(counters); }
  [[nodiscard]] bool isInMeasuredFile(const void *code) const;
  void makeRoom() { meter_.makeRoom(); }

  void spawn(const void *region, Counter &site);
  void beginLoop(const void *region, Counter &site, Counter &line, std::uint64_t iterations,
                 std::uint64_t grainSize);
  void endChild(const void *region);
  void endIteration(const void *region);
  void sync(const void *region, const Counter &line);

  /// Null once the events could not be followed.
  Events *strandEvents();
  [[nodiscard]] bool isAmongStrands() const { return strands_.isActive(); }
  void announce(Counter &construct) { strands_.announce(construct); }
  /// Another member of an OpenMP team goes on with the run. The switch takes no measured time.
  void moveTo(Tally &tally);
  /// Of the call that the program is making, as "file:line".
  [[nodiscard]] std::string place() const;
  void note(const char *prefix, const char *what);

  WorkSpan soFar();
  /// Ends whatever is still running, and returns what the counters and the meter hold.
  Profile finish();

private:
  struct Loop {
    std::uint64_t grainSize;
    std::uint64_t leftInGrain;
    std::uint64_t leftAfterGrain;
  };

  struct TracedStep {
    std::int64_t instructionsSoFar;
    Event event;
    const Location *location;
    bool opensRegion;
  };

  void measure();
  void endStrand(Event event, const Location *location = nullptr, bool opensRegion = false);
  void trace(Event event, const Location *location, bool opensRegion);
  bool isInnermost(const void *region, bool inChild);

  Tally *tally_;
  std::uint64_t measuredInstructions_;
  Meter meter_;
  StrandTimer timer_;
  std::vector<Loop> loops_;
  std::vector<std::span<Counter>> tables_;
  std::vector<TracedStep> steps_;
  StrandMeter strands_{meter_, [this] { soFar(); }};
  std::set<std::pair<const char *, const Counter *>> noted_;
  std::vector<std::string> notes_;
  bool hasStrandEvents_ = false;
  bool followsStrands_ = true;
  bool lostTrack_ = false;
};

/// Null on every thread but the one that loaded the first instrumented code, and once the program has ended.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Profiler *activeProfiler;

} // namespace spawnsan::span

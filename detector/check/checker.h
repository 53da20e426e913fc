// Everything that checks this process. One thread is checked: the first to run instrumented code.
#pragma once

#include "detector/check/entry/simd_lanes.h"
#include "detector/check/findings/labels.h"
#include "detector/check/findings/race_log.h"
#include "detector/check/memory/per_worker.h"
#include "detector/check/memory/quarantine.h"
#include "detector/check/memory/strand_views.h"
#include "detector/check/options.h"
#include "detector/check/strands/checked_strands.h"
#include "detector/check/strands/livelock.h"
#include "detector/check/strands/spawns.h"
#include "detector/check/trials/trials.h"
#include "detector/check/unchecked/unchecked_code.h"

#include <cerrno>

namespace spawnsan {

struct Checker {
  explicit Checker(Options options);

  /// The call that the innermost instrumented function is making.
  [[nodiscard]] Handle caller() const { return detector.state().header.top->handles.position; }

  /// For when the detector no longer knows which strand is running. The races found so far stand.
  void giveUp(std::string_view reason);

  Options options;
  std::unique_ptr<Reporter> reporter; ///< A forked process makes its own.
  std::optional<RaceLog> log;
  Detector detector;
  Objects objects;
  Labels labels{options, detector};
  PerWorkerMemory perWorker{detector, objects};
  StrandViews views{detector};
  SimdLanes lanes{*this};
  UncheckedCode unchecked{*this};
  CheckedStrands strands{*this};
  Spawns spawns{*this};
  Livelock livelock{detector};
  Doubts doubts{*this};
  Trials trials{*this};
  Quarantine quarantine;
  bool seesAllocations;
};

/// Null on other threads, and once checking has been given up.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Checker *activeChecker;

/// Starts checking on this thread, if no thread has.
Checker &processChecker();
/// Null until then.
Checker *startedChecker();

/// While one lives, what the C library does is no event of the program's, and leaves its errno alone.
class OwnWork {
public:
  OwnWork() = default;
  OwnWork(const OwnWork &) = delete;
  OwnWork &operator=(const OwnWork &) = delete;
  ~OwnWork() {
    activeChecker = checker_;
    errno = errno_;
  }

private:
  Checker *checker_ = std::exchange(activeChecker, nullptr);
  int errno_ = errno;
};

inline std::uintptr_t addressOf(const volatile void *pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

} // namespace spawnsan

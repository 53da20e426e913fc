// What a checked process tells `spawnsan check`: a journal, with a line of JSON for each event as it happens.
#pragma once

#include "detector/report/model.h"

#include <functional>
#include <span>

namespace spawnsan::report {

class JournalWriter {
public:
  explicit JournalWriter(std::function<void(const std::string &)> append) : append_(std::move(append)) {}

  /// From here on, the run is incomplete unless `finished` follows.
  void started(std::string program);
  void spawned();
  void race(std::size_t index, const Race &race);
  /// Replaces the count of the race that was given this index.
  void count(std::size_t index, std::uint64_t count);
  void doubt(const Doubt &doubt);
  /// Shown in the summary; does not change the verdict.
  void note(std::string text);
  /// A reason why the run proves nothing.
  void incomplete(std::string reason);
  void rules(const std::vector<std::string> &texts);
  void spawnSites(const std::vector<SpawnSite> &sites);
  void finished();
  /// Takes `finished` back, as after an exec that failed.
  void resumed();

private:
  std::function<void(const std::string &)> append_;
};

struct Journal {
  std::vector<std::string> records;
  bool mayBeRunning = false;
};

/// Merges the journals of a run.
Report readJournals(std::span<const Journal> journals);

} // namespace spawnsan::report

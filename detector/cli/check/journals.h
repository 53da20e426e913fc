// Gathers the findings of every checked process under this command.
#pragma once

#include "detector/cli/running/inbox.h"
#include "detector/process/channel/outbox.h"
#include "detector/report/journal.h"

namespace spawnsan::cli {

/// What `inbox` has received so far, with a gap for whatever it lost.
report::Report readFindings(Inbox &inbox);

/// In `spawnsan check -- ctest`, a test may itself be a `spawnsan check`. The inner one reports its own
/// processes alone. It also takes the outer one's settings, and passes the journals on to it at the end.
class Journals {
public:
  /// Throws std::runtime_error.
  Journals();
  Journals(const Journals &) = delete;
  Journals &operator=(const Journals &) = delete;
  ~Journals();

  [[nodiscard]] report::Report read() { return readFindings(inbox_); }

private:
  channel::Outbox *outer_;
  Inbox inbox_;
  std::optional<report::JournalWriter> own_; ///< So that the outer command learns if this one is killed.
};

/// The encoded options, rules and baseline that this process's variable asks for, on top of `inherited`.
std::string settingsForProcesses(std::string_view inherited = {});

} // namespace spawnsan::cli

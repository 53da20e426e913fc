// Receives the results of every process under this command: see detector/process/channel/protocol.h.
#pragma once

#include "detector/cli/running/scratch_directory.h"
#include "detector/cli/running/shared_log.h"
#include "detector/process/channel/address.h"

#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace spawnsan::cli {

struct Delivery {
  struct Process {
    std::vector<std::string> records;
    bool mayBeRunning; ///< It is, or a process that shares its log is.
  };
  std::vector<Process> processes; ///< In the order in which they connected.
  std::set<std::string> losses;   ///< Why results are missing from them.
};

/// Listens on a thread of its own for as long as it lives, and sets the topic's variable meanwhile.
class Inbox {
public:
  /// Each process is given the `settings`. Throws std::system_error.
  explicit Inbox(const channel::Topic &topic, std::string settings = {});
  Inbox(const Inbox &) = delete;
  Inbox &operator=(const Inbox &) = delete;
  ~Inbox();

  /// All that has come so far.
  [[nodiscard]] Delivery read();

private:
  struct Sender {
    SharedLog log;
    channel::Descriptor socket;
  };

  void serve();
  void admitWaiting();
  void admit(channel::Descriptor socket);
  void retireEnded();

  channel::Topic topic_;
  std::string settings_;
  ScratchDirectory directory_;
  channel::Descriptor link_;
  channel::Descriptor stopRequest_;

  std::mutex mutex_; ///< For the members below.
  std::vector<channel::Descriptor> listeners_;
  std::size_t arrivals_ = 0;
  std::map<std::size_t, Sender> running_; ///< By order of arrival.
  std::map<std::size_t, LogContents> ended_;
  std::set<std::string> losses_;

  std::thread server_;
};

} // namespace spawnsan::cli

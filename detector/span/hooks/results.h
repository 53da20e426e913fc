// Where a process sends what it measured: to `spawnsan profile`, or as Cilkscale's rows.
#pragma once

#include "detector/process/channel/outbox.h"
#include "detector/span/profile.h"

namespace spawnsan::span {

class Results {
public:
  Results();

  void addRegion(const Region &region);
  void finish(const Profile &profile);

private:
  void printRow(const Region &region);

  channel::Outbox::Writer writer_ = 0;
  channel::Outbox *outbox_; ///< Null unless the process runs under `spawnsan profile`.
  std::string rowsPath_;    ///< From CILKSCALE_OUT.
  bool hasPrintedRow_ = false;
  Profile dumped_;
};

} // namespace spawnsan::span

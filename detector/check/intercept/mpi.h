// The words of the rows for MPI. An operation that returns a request accesses its buffers when it starts,
// when it completes, and all the while between.
#pragma once

#include "detector/check/intercept/mpi_library.h"

namespace spawnsan {

struct MpiBuffer {
  std::uintptr_t address;
  std::size_t size;
  bool isWritten;
};

/// Where each process's part of a buffer is, in elements: as the two arrays say, or else `count` apart.
struct MpiParts {
  const int *counts = nullptr;
  const int *offsets = nullptr;
  int count = 0;
};

/// Gathers the buffers of one operation. MPI_IN_PLACE stands for no buffer.
class MpiCall {
public:
  MpiCall &in(Word communicator);
  [[nodiscard]] int rank() const { return groupOfMpiCommunicator(communicator_).rank; }
  [[nodiscard]] long size() const { return groupOfMpiCommunicator(communicator_).size; }
  [[nodiscard]] bool isRoot(int root) const;

  MpiCall &sends(const void *buffer, long count, Word type) { return add(buffer, 0, count, type, false); }
  MpiCall &receives(const void *buffer, long count, Word type) { return add(buffer, 0, count, type, true); }
  MpiCall &scatters(const void *buffer, MpiParts parts, Word type);
  /// If `from` is MPI_IN_PLACE, this process's own part is only read.
  MpiCall &gathers(const void *from, const void *buffer, MpiParts parts, Word type);

  void finish() const;
  /// `request` is the address of the handle.
  void start(const void *request);
  /// For a persistent request, which starts later.
  void keep(const void *request);

private:
  MpiCall &add(const void *buffer, long first, long count, Word type, bool isWritten);
  MpiCall &addParts(const void *buffer, MpiParts parts, Word type, bool isWritten, int unwrittenPart);

  Word communicator_{};
  std::vector<MpiBuffer> buffers_;
};

/// Neither MPI_PROC_NULL nor MPI_ROOT.
inline bool isPeer(int rank) { return rank >= 0; }
bool isSource(int rank);
bool isInPlace(const void *buffer);
void writesStatuses(const void *statuses, std::size_t count);

void startsRequests(const void *requests, int count);
/// The next two are about these requests. An index that is not among them stands for none.
void notesRequests(const void *requests, int count);
void completesRequest(int index);
/// Nothing tells when its operation completes, so the buffers are not followed further.
void freesRequest();
void completesHandle(Word handle);

} // namespace spawnsan

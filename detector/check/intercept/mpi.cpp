#include "detector/check/intercept/mpi.h"

#include "detector/check/checker.h"
#include "detector/check/intercept/library_effects.h"

namespace spawnsan {
namespace {

struct Request {
  Word handle;
  const void *place; ///< Where the program keeps the handle.
};

struct Operation {
  const void *place;
  std::vector<MpiBuffer> buffers;
};

struct Requests {
  /// Open MPI gives one handle to all the sends that complete at once.
  std::multimap<Word, Operation> running;
  std::map<Word, std::vector<MpiBuffer>> persistent;
  std::vector<Request> noted;
};

Requests &requests() {
  static auto *const kRequests = new Requests;
  return *kRequests;
}

/// Every call that takes a request may change it.
Request takeRequest(const void *array, int index = 0) {
  const MpiAbi *abi = mpiAbi();
  if (!abi) return {};
  const char *place = static_cast<const char *>(array) + (index * abi->handleSize);
  writes(place, abi->handleSize);
  return {Word{abi->handleSize == sizeof(int) ? *as<const int>(place) : *as<const long>(place)}, place};
}

void access(const std::vector<MpiBuffer> &buffers) {
  for (const auto [address, size, isWritten] : buffers)
    (isWritten ? writesBytes : readsBytes)(as<void>(address), size);
}

void begin(Request request, std::vector<MpiBuffer> buffers) {
  access(buffers);
  const auto running =
      requests().running.emplace(request.handle, Operation{request.place, std::move(buffers)});
  for (const auto [address, size, isWritten] : running->second.buffers)
    activeChecker->detector.beginLasting(
        {address, size, activeChecker->caller(), isWritten, &running->second});
}

/// Returns the buffers. If the program has moved a handle that several operations share, all of them end.
std::vector<MpiBuffer> end(Request request) {
  auto [entry, last] = requests().running.equal_range(request.handle);
  const auto isInPlace = [&](const auto &running) { return running.second.place == request.place; };
  const bool hasMoved = std::none_of(entry, last, isInPlace);
  std::vector<MpiBuffer> ended;
  while (entry != last) {
    if (!hasMoved && !isInPlace(*entry)) {
      ++entry;
      continue;
    }
    for (const MpiBuffer &buffer : entry->second.buffers) {
      activeChecker->detector.endLasting(buffer.address, &entry->second);
      ended.push_back(buffer);
    }
    entry = requests().running.erase(entry);
  }
  return ended;
}

} // namespace

MpiCall &MpiCall::in(Word communicator) {
  communicator_ = communicator;
  return *this;
}

bool MpiCall::isRoot(int root) const {
  const MpiGroup group = groupOfMpiCommunicator(communicator_);
  return root == (group.joinsTwo ? mpiAbi()->root : group.rank);
}

MpiCall &MpiCall::add(const void *buffer, long first, long count, Word type, bool isWritten) {
  if (count <= 0 || isInPlace(buffer)) return *this;
  const auto &[runs, extent] = mapOfMpiType(type, communicator_);
  const auto append = [&](std::uintptr_t address, std::size_t size) {
    MpiBuffer *last = buffers_.empty() ? nullptr : &buffers_.back();
    if (last && last->isWritten == isWritten && last->address + last->size == address)
      last->size += size;
    else
      buffers_.push_back({address, size, isWritten});
  };
  const std::uintptr_t start = addressOf(buffer) + (first * extent);
  if (runs.size() == 1 && runs.front().size == static_cast<std::size_t>(extent))
    append(start + runs.front().offset, count * extent);
  else
    for (long element = 0; element < count; ++element)
      for (const auto [offset, size] : runs) append(start + (element * extent) + offset, size);
  return *this;
}

MpiCall &MpiCall::addParts(const void *buffer, MpiParts parts, Word type, bool isWritten, int unwrittenPart) {
  if (isInPlace(buffer)) return *this;
  const long processes = size();
  reads(parts.counts, processes);
  reads(parts.offsets, processes);
  for (long part = 0; part < processes; ++part)
    add(buffer, parts.counts ? parts.offsets[part] : part * parts.count,
        parts.counts ? parts.counts[part] : parts.count, type, isWritten && part != unwrittenPart);
  return *this;
}

MpiCall &MpiCall::scatters(const void *buffer, MpiParts parts, Word type) {
  return addParts(buffer, parts, type, /*isWritten=*/false, -1);
}

MpiCall &MpiCall::gathers(const void *from, const void *buffer, MpiParts parts, Word type) {
  return addParts(buffer, parts, type, /*isWritten=*/true, isInPlace(from) ? rank() : -1);
}

void MpiCall::finish() const { access(buffers_); }

void MpiCall::start(const void *request) { begin(takeRequest(request), std::move(buffers_)); }

void MpiCall::keep(const void *request) {
  requests().persistent[takeRequest(request).handle] = std::move(buffers_);
}

bool isSource(int rank) { return mpiAbi() && rank != mpiAbi()->nullProcess; }

bool isInPlace(const void *buffer) { return mpiAbi() && buffer == as<void>(mpiAbi()->inPlace); }

void writesStatuses(const void *statuses, std::size_t count) {
  if (const MpiAbi *abi = mpiAbi(); abi && statuses != as<void>(abi->ignoredStatus))
    writesBytes(statuses, count * abi->statusSize);
}

void startsRequests(const void *array, int count) {
  for (int index = 0; index < count; ++index) {
    const Request request = takeRequest(array, index);
    begin(request, requests().persistent[request.handle]);
  }
}

void notesRequests(const void *array, int count) {
  requests().noted.clear();
  for (int index = 0; index < count; ++index) requests().noted.push_back(takeRequest(array, index));
}

void completesRequest(int index) {
  if (static_cast<std::size_t>(index) < requests().noted.size()) access(end(requests().noted[index]));
}

void freesRequest() {
  const Request request = requests().noted.front();
  end(request);
  requests().persistent.erase(request.handle);
}

void completesHandle(Word handle) { access(end({handle, nullptr})); }

} // namespace spawnsan

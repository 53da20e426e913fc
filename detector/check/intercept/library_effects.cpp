#include "detector/check/intercept/library_effects.h"

#include "detector/check/checker.h"
#include "detector/check/intercept/memory_streams.h"

#include <ostream>
#include <sys/mman.h>
#include <unistd.h>

namespace spawnsan {
namespace {

/// Several streams may share a buffer. One with no areas passes all to its virtual functions, which may lock.
struct BufferAreas : std::streambuf {
  static bool exist(const std::streambuf &buffer) {
    return (buffer.*&BufferAreas::pptr)() || (buffer.*&BufferAreas::gptr)();
  }
};

} // namespace

constinit HiddenState hiddenState{};

std::string nameOfHiddenState(std::uintptr_t address) {
  if (address - addressOf(&hiddenState.strtokCursor) < sizeof(char *)) return "strtok's cursor";
  if (address == addressOf(&hiddenState.rand)) return "rand's state";
  if (address == addressOf(&hiddenState.drand48)) return "drand48's state";
  if (address == addressOf(&hiddenState.environment)) return "the environment";
  if (address == addressOf(&hiddenState.hashTable)) return "hsearch's table";
  const std::uintptr_t file = address - addressOf(hiddenState.files);
  return file < sizeof hiddenState.files ? "file descriptor " + std::to_string(file) : "";
}

void readsBytes(const void *address, std::size_t size) {
  if (address) activeChecker->detector.read(addressOf(address), size, activeChecker->caller());
}

void writesBytes(const void *address, std::size_t size) {
  if (address) activeChecker->detector.write(addressOf(address), size, activeChecker->caller());
}

void writesAtomically(const void *address, std::size_t size) {
  activeChecker->detector.accessAtomically(addressOf(address), size, activeChecker->caller(), true);
}

void takesTurn(const void *state) {
  // Even a read races with the closing of a stream.
  (activeChecker->options.strict ? writesBytes : readsBytes)(state, 1);
}

void takesTurn(const FILE *stream) {
  takesTurn(static_cast<const void *>(stream));
  usesLentMemory(stream, 1);
}

void takesTurnAtFile(int descriptor) {
  if (static_cast<unsigned>(descriptor) < sizeof hiddenState.files) takesTurn(&hiddenState.files[descriptor]);
}

void transfers(const iovec *parts, int count, std::size_t bytes, Effect effect) {
  if (bytes == 0) return;
  reads(parts, count);
  for (const iovec &part : std::span(parts, count)) {
    effect(part.iov_base, std::min(bytes, part.iov_len));
    bytes -= std::min(bytes, part.iov_len);
  }
}

void usesString(const std::string &text, Effect effect) {
  // It starts with its pointer and its length.
  effect(&text, sizeof(char *) + sizeof(std::size_t));
  effect(text.data(), text.size());
}

void usesStream(const std::ostream *stream) {
  // Inline code reads the first byte, and the two halves of a std::iostream share only their base.
  writesBytes(stream, 1);
  writesBytes(static_cast<const std::ios_base *>(stream), 1);
  if (const std::streambuf *buffer = stream->rdbuf(); buffer && BufferAreas::exist(*buffer))
    writesBytes(buffer, 1);
}

void claimsSlack(const void *block, std::size_t usableSize) {
  Detector &detector = activeChecker->detector;
  const auto known = detector.heap().startingAt(addressOf(block));
  if (!known || known->isFreed || known->size >= usableSize) return;
  detector.heap().remove(known->start);
  HeapBlock whole = *known;
  whole.size = usableSize;
  detector.heap().add(whole);
  detector.birth(known->start + known->size, usableSize - known->size);
}

std::size_t wholePages(std::size_t bytes) {
  const std::size_t page = getpagesize();
  return (bytes + page - 1) & -page;
}

void maps(long start, std::size_t bytes, bool replaces) {
  if (as<void>(start) == MAP_FAILED) return;
  takesAddresses(as<void>(start), wholePages(bytes));
  if (replaces)
    writesBytes(as<void>(start), wholePages(bytes));
  else
    activeChecker->detector.birth(start, wholePages(bytes));
}

void remaps(const char *start, std::size_t bytes, long moved, std::size_t newBytes, int flags) {
  if (as<void>(moved) == MAP_FAILED) return;
  bytes = wholePages(bytes);
  newBytes = wholePages(newBytes);
  // What may move does so in some schedule.
  const std::size_t kept = (flags & MREMAP_MAYMOVE) != 0 ? 0 : std::min(bytes, newBytes);
  writesBytes(start + kept, bytes - kept);
  const std::size_t old = as<char>(moved) == start ? std::min(bytes, newBytes) : 0;
  takesAddresses(as<void>(moved), newBytes);
  if ((flags & MREMAP_DONTUNMAP) == 0) unmaps(start + old, bytes - old);
  activeChecker->detector.birth(moved + old, newBytes - old);
}

} // namespace spawnsan

/// Keeps its cursor where the model can follow it.
SPAWNSAN_EXPORT char *strtok(char *text, const char *separators) noexcept {
  return strtok_r(text, separators, &spawnsan::hiddenState.strtokCursor);
}

#include "detector/check/intercept/library_effects.h"

#include "detector/check/checker.h"
#include "detector/check/intercept/memory_streams.h"

#include <sys/mman.h>
#include <unistd.h>

namespace spawnsan {
namespace {

/// A byte for each descriptor, up to Linux's default limit.
constinit std::array<char, std::size_t{1} << 20> files{};

const char *stateOfFile(long descriptor) {
  return static_cast<std::size_t>(descriptor) < files.size() ? &files[descriptor] : nullptr;
}

constinit const char *markedInput = nullptr;
constinit const char *markedOutput = nullptr;

} // namespace

constinit char *strtokCursor = nullptr;

std::string nameOfHiddenState(std::uintptr_t address) {
  if (address - addressOf(&strtokCursor) < sizeof strtokCursor) return "strtok's cursor";
  if (const std::uintptr_t offset = address - addressOf(&kHiddenStates); offset < sizeof kHiddenStates)
    return std::string(kHiddenStates[offset / sizeof(std::string_view)]);
  const std::uintptr_t file = address - addressOf(&files);
  return file < files.size() ? "file descriptor " + std::to_string(file) : "";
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

void takesTurnAtFile(int descriptor) { takesTurn(stateOfFile(descriptor)); }

void repositions(const FILE *stream) {
  writesBytes(stream, 1);
  usesLentMemory(stream, 1);
}

void repositionsFile(int descriptor) { writes(stateOfFile(descriptor)); }

void renewsFile(long descriptor) {
  if (const char *file = stateOfFile(descriptor)) activeChecker->detector.birth(addressOf(file), 1);
}

void usesFiles() { activeChecker->trials.noteUseOfFiles(); }

void mapsFile() { activeChecker->trials.noteMappedFile(); }

void shifts(const std::mbstate_t *shift, const std::string_view *own) {
  shift ? writes(shift) : writes(own);
  reads(kLocale);
}

void marksCursors(const char *input, const char *output) {
  markedInput = input;
  markedOutput = output;
}

bool advancesCursors(const char *input, const char *output) {
  reads(markedInput, input - markedInput);
  writes(markedOutput, output - markedOutput);
  return output != markedOutput;
}

void transfers(const iovec *parts, int count, std::size_t bytes, Effect effect) {
  if (bytes == 0) return;
  reads(parts, count);
  for (const iovec &part : std::span(parts, count)) {
    effect(part.iov_base, std::min(bytes, part.iov_len));
    bytes -= std::min(bytes, part.iov_len);
  }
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
  takesAddresses(as<void>(start), wholePages(bytes), !replaces);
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
  takesAddresses(as<void>(moved), newBytes, old == 0 && (flags & MREMAP_FIXED) == 0);
  if ((flags & MREMAP_DONTUNMAP) == 0) unmaps(start + old, bytes - old);
  activeChecker->detector.birth(moved + old, newBytes - old);
}

} // namespace spawnsan

/// Keeps its cursor where the model can follow it.
SPAWNSAN_EXPORT char *strtok(char *text, const char *separators) noexcept {
  return strtok_r(text, separators, &spawnsan::strtokCursor);
}

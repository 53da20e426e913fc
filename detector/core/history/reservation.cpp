#include "detector/core/history/reservation.h"

#include "runtime/platform/target.h"

#include <atomic>
#include <cstdint>
#include <linux/mman.h>
#include <new>
#include <sys/mman.h>

namespace spawnsan {
namespace {

using platform::kHugePageSize;
using platform::kPageSize;

constexpr std::size_t wholePages(std::size_t bytes) {
  return (bytes + kPageSize - 1) / kPageSize * kPageSize;
}

/// Far from where the kernel puts the program's mappings. Otherwise the shadow of a range that was just
/// unmapped would take its place, and each later mapping would need a new range and a new shadow.
void *preferredPlace(std::size_t bytes) {
  static constinit std::atomic<std::uintptr_t> next = std::uintptr_t{1} << 45;
  return reinterpret_cast<void *>(next.fetch_add(bytes));
}

} // namespace

void *reserveZeroed(std::size_t bytes) {
  bytes = wholePages(bytes);
  // Padded, so that it can start at a huge page.
  std::size_t room = bytes + kHugePageSize;
  void *const padded = mmap(preferredPlace(room), room, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (padded == MAP_FAILED) throw std::bad_alloc();
  void *start = padded;
  std::align(kHugePageSize, bytes, start, room);
  munmap(padded, bytes + kHugePageSize - room);
  munmap(static_cast<char *>(start) + bytes + kPageSize, room - bytes - kPageSize);
  mprotect(static_cast<char *>(start) + bytes, kPageSize, PROT_NONE);
  madvise(start, bytes, MADV_DONTDUMP);
  return start;
}

void discardPages(std::uintptr_t start, std::size_t bytes) {
  const std::uintptr_t first = wholePages(start);
  const std::uintptr_t end = (start + bytes) & -kPageSize;
  if (first >= end) return;
  // A new mapping also frees the page tables, and does not count against a fork. But mappings are limited.
  if (end - first < 32 * kHugePageSize ||
      mmap(reinterpret_cast<void *>(first), end - first, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED)
    madvise(reinterpret_cast<void *>(first), end - first, MADV_DONTNEED);
}

void preferHugePages(std::span<std::byte> part) { madvise(part.data(), part.size(), MADV_HUGEPAGE); }

void useHugePage(void *inside) {
  madvise(reinterpret_cast<void *>(reinterpret_cast<std::uintptr_t>(inside) & -kHugePageSize), kHugePageSize,
          MADV_COLLAPSE);
}

void releaseReserved(void *start, std::size_t bytes) { munmap(start, wholePages(bytes) + kPageSize); }

} // namespace spawnsan

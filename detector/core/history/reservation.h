// Zero-filled address space that costs memory only where it is written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace spawnsan {

/// Throws std::bad_alloc. An inaccessible page follows the reservation.
void *reserveZeroed(std::size_t bytes);
void releaseReserved(void *start, std::size_t bytes);
/// Gives back the whole pages in a range of private memory, which then read as zeros.
void discardPages(std::uintptr_t start, std::size_t bytes);
// Hints, which spare page faults and TLB misses at some cost in memory.
/// For what is yet to be touched. The part starts at a page.
void preferHugePages(std::span<std::byte> part);
/// For memory that is in use already.
void useHugePage(void *inside);

template <class T> struct ReservationDeleter {
  void operator()(T *object) const { releaseReserved(object, sizeof(T)); }
};

template <class T> using Reserved = std::unique_ptr<T, ReservationDeleter<T>>;

template <class T> Reserved<T> reserve() { return Reserved<T>(static_cast<T *>(reserveZeroed(sizeof(T)))); }

} // namespace spawnsan

// The hooks that decide whether a parallel loop can be checked as a serial one.
#include "detector/check/checker.h"
#include "detector/core/order/independence.h"

#include <cstring>

using namespace spawnsan;

namespace {

/// Follows a gather's hops. The loop may never do so itself, so this loads only from objects that it knows.
class PointerWalk {
public:
  PointerWalk(const Reach &gather, Objects &objects) : gather_(gather), objects_(objects) {}

  /// Zero if there is none.
  std::uintptr_t pointerIn(std::uint64_t iteration) {
    std::uintptr_t pointer = gather_.start;
    for (std::size_t index = 0; index + 1 < gather_.gathers; ++index) {
      const auto [offset, step] = gather_.hops[index];
      const std::uintptr_t address = pointer + offset + (step * iteration);
      const Bytes word{address, address + sizeof pointer};
      if (!tables_[index].contains(word)) tables_[index] = extentAt(address);
      if (word.end < word.begin || !tables_[index].contains(word)) return 0;
      std::memcpy(&pointer, reinterpret_cast<const void *>(address), sizeof pointer);
    }
    return pointer;
  }

  /// Empty if some are unknown.
  Bytes findObjects(std::uint64_t last) {
    if (std::ranges::all_of(gather_.hops, [](Reach::Hop hop) { return hop.step == 0; }))
      return extentAt(pointerIn(0));
    std::uintptr_t least = UINTPTR_MAX;
    std::uintptr_t most = 0;
    for (std::uint64_t iteration = 0; iteration <= last; ++iteration) {
      const std::uintptr_t pointer = pointerIn(iteration);
      if (pointer != 0) least = std::min(least, pointer);
      most = std::max(most, pointer);
    }
    const Bytes first = extentAt(most != 0 ? least : 0);
    const Bytes second = extentAt(most);
    return first.end != 0 && second.end != 0 ? Bytes{first.begin, second.end} : Bytes{};
  }

private:
  Bytes extentAt(std::uintptr_t address) {
    const std::span<const char> object = address != 0 ? objects_.extentAt(address) : std::span<const char>();
    return {addressOf(object.data()), addressOf(object.data()) + object.size()};
  }

  const Reach &gather_;
  Objects &objects_;
  std::array<Bytes, std::tuple_size_v<decltype(Reach::hops)>> tables_{};
};

/// Returns false if some cannot be found.
bool findGatheredObjects(std::span<Reach> reaches, std::uint64_t last) {
  return std::ranges::all_of(reaches, [&](Reach &reach) {
    if (reach.gathers == 0) return true;
    const Bytes objects =
        activeChecker ? PointerWalk(reach, activeChecker->objects).findObjects(last) : Bytes();
    reach.start = objects.begin;
    reach.size = objects.end - objects.begin;
    return objects.end != 0;
  });
}

} // namespace

int __spawnsan_are_independent(Reach *reaches, std::size_t count, std::uint64_t last) noexcept {
  if (last != 0)
    return findGatheredObjects({reaches, count}, last) && areIndependent({reaches, count}, last) ? 1 : 0;
  // One iteration may read anything.
  for (Reach &reach : std::span(reaches, count))
    reach = {.start = 0, .size = UINTPTR_MAX, .writes = 0, .step = 0, .inner = {}};
  return 1;
}

int __spawnsan_are_all_independent(Reach *reaches, std::size_t count, std::uint64_t last, std::uint64_t first,
                                   std::uint64_t size) noexcept {
  if (size == 0 || !findGatheredObjects({reaches, count}, last) ||
      activeChecker->detector.hasLastingAccesses())
    return 0;
  for (Reach &reach : std::span(reaches, count)) reach.start -= first * reach.step;
  return areIndependent({reaches, count}, size - 1) ? 1 : 0;
}

void __spawnsan_skip_strand(int isHarmless) noexcept {
  if (isHarmless != 0) activeChecker->strands.skipRunning();
}

/// As with `row - first`, for an array whose indices do not start at zero.
void __spawnsan_strayed(const Reach *reaches, std::size_t count, std::uint64_t last, std::uintptr_t address,
                        std::size_t size) noexcept {
  if (activeChecker && !staysIndependent({reaches, count}, last, address, size))
    activeChecker->log->cannotVouch("a parallel loop read past the bounds of one object and into another "
                                    "that it writes, so its iterations were not "
                                    "checked against each other; build with -O0 to check them");
}

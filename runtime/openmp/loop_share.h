// Deals a loop's iterations to the members of a team.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace spawnsan::openmp {

/// Iterations are counted from zero.
struct Chunk {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// One of `parts` consecutive pieces whose sizes differ by one at most.
constexpr Chunk evenPart(std::uint64_t iterations, std::uint64_t parts, std::uint64_t part) {
  const std::uint64_t size = iterations / parts;
  const std::uint64_t longer = iterations % parts;
  return {(part * size) + std::min(part, longer), size + (part < longer ? 1 : 0)};
}

/// The chunks that one member runs: every `members`th, or with no chunk size its even part.
class LoopShare {
public:
  LoopShare() = default;
  LoopShare(std::uint64_t iterations, std::uint64_t chunkSize, unsigned members, unsigned member)
      : iterations_(iterations) {
    if (chunkSize == 0) {
      next_ = evenPart(iterations, members, member);
      stride_ = iterations;
    } else {
      chunkSize = std::min(chunkSize, iterations);
      next_ = {chunkSize * member, chunkSize};
      stride_ = chunkSize * members;
    }
  }

  /// Empty after the last.
  Chunk take() {
    if (next_.first >= iterations_) return {};
    const Chunk taken{next_.first, std::min(next_.count, iterations_ - next_.first)};
    next_.first += stride_;
    return taken;
  }

private:
  std::uint64_t iterations_ = 0;
  Chunk next_;
  std::uint64_t stride_ = 0;
};

/// A member's share, less a piece that a trial takes from it or with one that the trial gives it.
class DealtShare {
public:
  DealtShare() = default;
  DealtShare(const LoopShare &own, std::uint64_t iterations) : own_(own), iterations_(iterations) {}

  void lose(Chunk piece) { lost_ = piece; }
  void gain(Chunk piece) { gained_ = piece; }
  /// One member gets all that comes after the piece.
  void cutAfter(Chunk piece, bool getsRest, std::uint64_t chunkSize) {
    cut_ = piece.first + piece.count;
    if (getsRest) afterCut_ = LoopShare(iterations_ - cut_, chunkSize, 1, 0);
  }

  /// In ascending order, and empty after the last. Calls `passOver` with the lost piece when its turn comes.
  Chunk take(auto passOver) {
    Chunk next = rest_.count != 0 ? std::exchange(rest_, {}) : takeOwn();
    if (gained_.count != 0 && (next.count == 0 || gained_.first < next.first)) {
      rest_ = next;
      return std::exchange(gained_, {});
    }
    if (lost_.count == 0 || lost_.first - next.first >= next.count) return next;
    const std::uint64_t taken = next.first == lost_.first ? lost_.count : lost_.first - next.first;
    rest_ = {next.first + taken, next.count - taken};
    if (next.first != lost_.first) return {next.first, taken};
    passOver(std::exchange(lost_, {}));
    return take(passOver);
  }

  [[nodiscard]] std::uint64_t iterations() const { return iterations_; }
  [[nodiscard]] bool isLast(Chunk chunk) const {
    return chunk.count != 0 && chunk.first + chunk.count == iterations_;
  }

private:
  Chunk takeOwn() {
    if (const Chunk own = own_.take(); own.count != 0 && own.first < cut_)
      return {own.first, std::min(own.count, cut_ - own.first)};
    const Chunk later = afterCut_.take();
    return later.count != 0 ? Chunk{cut_ + later.first, later.count} : Chunk();
  }

  LoopShare own_;
  LoopShare afterCut_;
  std::uint64_t iterations_ = 0;
  std::uint64_t cut_ = UINT64_MAX;
  Chunk rest_;
  Chunk lost_;
  Chunk gained_;
};

} // namespace spawnsan::openmp

#include "detector/report/forks.h"

#include <algorithm>

namespace spawnsan::report {
namespace {

bool isSamePlace(const Frame &left, const Frame &right) {
  return left.position.file == right.position.file && !isBefore(left.position, right.position) &&
         !isBefore(right.position, left.position);
}

/// The frame of the second chain that is as deep as the fork, if the same calls lead to it.
const Frame *counterpartOf(const Race &race, const Frame &fork) {
  const std::span<const Frame> callers(&fork + 1, race.first.stack.data() + race.first.stack.size());
  const std::span<const Frame> second = race.second.stack;
  if (second.size() <= callers.size() ||
      !std::ranges::equal(callers, second.last(callers.size()), isSamePlace))
    return nullptr;
  const Frame &frame = second[second.size() - callers.size() - 1];
  return frame.function == fork.function && frame.position.file == fork.position.file ? &frame : nullptr;
}

bool areDealtTogether(const Frame &one, const Frame &other, Outlines &outlines) {
  const Nest others = outlines.nestAt(other.position);
  return std::ranges::any_of(outlines.nestAt(one.position), [&](const Statement *statement) {
    return statement->dealsWork() && std::ranges::count(others, statement) != 0;
  });
}

std::optional<Interval> intervalInRegion(const Race &race, Outlines &outlines) {
  const std::span<const Frame> first = framesInside(race, race.first);
  const std::span<const Frame> second = framesInside(race, race.second);
  for (auto one = first.rbegin(), other = second.rbegin(); one != first.rend() && other != second.rend();
       ++one, ++other) {
    if (one->library || one->position.file != other->position.file ||
        areDealtTogether(*one, *other, outlines))
      break;
    if (isSamePlace(*one, *other)) continue;
    const Nest nest = outlines.nestAt(one->position);
    const Nest others = outlines.nestAt(other->position);
    if (nest.empty() || others.empty() || nest.back() == others.back()) break;
    // Members run in turn, so the first access may be at the later place.
    const auto [from, to] = std::minmax(one->position, other->position, isBefore);
    return Interval{Interval::Wait::Barrier, one->function, from, to};
  }
  return std::nullopt;
}

} // namespace

const Frame *forkOf(const Race &race) {
  const Stack &stack = race.first.stack;
  auto fork = std::ranges::find_if(stack, &Frame::forks);
  // An orphaned OpenMP construct forks in the function that a plain call leads to.
  if (fork != stack.end() && fork->construct == Construct::None && !fork->library)
    if (const auto region = std::ranges::find(fork, stack.end(), Construct::OpenMp, &Frame::construct);
        region != stack.end())
      fork = region;
  const auto own = std::ranges::find(fork, stack.end(), false, &Frame::library);
  if (own != stack.end()) fork = own;
  return fork == stack.end() ? nullptr : &*fork;
}

std::span<const Frame> framesInside(const Race &race, const Access &access) {
  const Frame *fork = forkOf(race);
  if (!fork) return {};
  const Frame *end = &access == &race.first ? fork : counterpartOf(race, *fork);
  if (!end || !isSamePlace(*end, *fork)) return {};
  return {access.stack.data(), end};
}

std::optional<Interval> intervalOf(const Race &race, Outlines &outlines) {
  const Frame *fork = forkOf(race);
  if (!fork || fork->construct == Construct::None || fork->construct == Construct::Loop) return std::nullopt;
  const Frame *next = counterpartOf(race, *fork);
  const bool isOpenMp = fork->construct == Construct::OpenMp;
  if (isOpenMp) {
    const Nest nest = outlines.nestAt(fork->position);
    const bool isTask =
        (!nest.empty() && pragmaHas(nest.back()->tokens[0], {"task"})) || !next || !isSamePlace(*next, *fork);
    if (!isTask) return intervalInRegion(race, outlines);
  }
  Interval interval{isOpenMp ? Interval::Wait::Taskwait : Interval::Wait::Sync, fork->function,
                    fork->position, next ? next->position : fork->position};
  if (!isBefore(interval.from, interval.to)) interval.to.line = Interval::kBeyond;
  return interval;
}

} // namespace spawnsan::report

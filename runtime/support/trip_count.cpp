#include "runtime/abi/trip_count.h"

#include <cstdio>
#include <cstdlib>

using spawnsan::LoopRelation;

std::uint64_t __spawnsan_trip_count(std::uint64_t distance, std::int64_t step, int relation, int bits,
                                    const char *where) {
  const auto kind = static_cast<LoopRelation>(relation);
  const bool goesDown = step < 0;
  const std::uint64_t stride = goesDown ? -static_cast<std::uint64_t>(step) : step;
  distance = (goesDown ? -distance : distance) & (UINT64_MAX >> (64 - bits));

  const bool mustGoDown = kind == LoopRelation::Greater || kind == LoopRelation::GreaterOrEqual;
  if (stride == 0 || (kind == LoopRelation::NotEqual ? distance % stride != 0 : goesDown != mustGoDown)) {
    std::fprintf(stderr, "%s: error: this cilk_for never reaches its limit with a step of %ld\n", where,
                 step);
    std::abort();
  }
  const bool includesLimit = kind == LoopRelation::LessOrEqual || kind == LoopRelation::GreaterOrEqual;
  return ((includesLimit ? distance : distance - 1) / stride) + 1;
}

// The number of iterations of a cilk_for, shared by the frontend that calls for it and the library that
// counts.
#pragma once

#include <cstdint>

namespace spawnsan {

/// How the loop's condition compares the control variable, on the left, with the limit.
enum class LoopRelation : std::uint8_t { Less, LessOrEqual, Greater, GreaterOrEqual, NotEqual };

} // namespace spawnsan

/// For a loop whose condition holds at the start. `distance` is limit minus start, modulo 2 to the `bits`.
/// Aborts, naming `where`, if the step never reaches the limit.
extern "C" std::uint64_t __spawnsan_trip_count(std::uint64_t distance, std::int64_t step, int relation,
                                               int bits, const char *where);

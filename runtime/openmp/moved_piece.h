// In a trial, one piece of a loop or one `single` block goes to the neighbour of the member that it was dealt
// to. The two wait for each other, so that the pieces still run in the same order.
#pragma once

#include "runtime/openmp/team.h"

namespace spawnsan::openmp {

/// Whether the trial moves a piece of the constructs that have this shape in the team.
bool isRedealt(const Team &team, std::uint64_t shape);

/// The member that was dealt this piece has come to it.
void leaveToNeighbour(StrandId piece);
/// The neighbour has.
void awaitMovedPiece(StrandId piece);
void endPieceOf(Member &member);

} // namespace spawnsan::openmp

// Drives a detector through a StrandProgram, as compiled code and the front ends do.
#pragma once

#include "tests/oracle/player.h"
#include "tests/oracle/strand_program.h"

namespace spawnsan::oracle {

/// The indices of two accesses, in order.
using EventPair = std::pair<std::size_t, std::size_t>;

/// Returns the races that the detector reported. The label of an access is labelOfSite() of its index.
std::vector<EventPair> play(const StrandProgram &program, const DetectorOptions &options,
                            const Excuses &excuses);

} // namespace spawnsan::oracle

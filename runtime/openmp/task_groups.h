// Task reductions.
#pragma once

#include "runtime/openmp/team.h"

namespace spawnsan::openmp {

/// The task has ended, so later ones on its worker may add to the copies that it had.
void giveBackCopies(const Task &task);

} // namespace spawnsan::openmp

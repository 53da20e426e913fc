// Which trials of a series are made depends on how the earlier ones ended.
#pragma once

#include "detector/check/trials/mailbox.h"

#include <functional>

namespace spawnsan {

/// Asks for the ending of each trial in turn, and stops if it gets null.
void follow(const Series &series, const std::function<const Ending *(const Plan &)> &endingOf);

} // namespace spawnsan

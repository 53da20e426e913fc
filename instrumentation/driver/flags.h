// The flags that turn Clang into a compiler for one mode.
#pragma once

#include "instrumentation/driver/arguments.h"
#include "instrumentation/driver/mode.h"

namespace spawnsan::driver {

Arguments compileFlags(const Mode &mode);

/// Goes before the program's own libraries, so that the runtime's malloc is the one that is found.
Arguments runtimeLinkFlags(const Mode &mode);

/// Names an archive, so it goes after the program's own objects.
Arguments supportLinkFlags();

/// Brings in the timer of -fcilktool=cilkscale-benchmark. Goes before supportLinkFlags().
Arguments benchmarkLinkFlags();

/// The runtime's and the support's flags, in a form that works anywhere on a command line.
Arguments linkFlagsForAnyPosition(const Mode &mode);

} // namespace spawnsan::driver

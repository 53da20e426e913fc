// ThreadSanitizer's interface, for the modes that check nothing.
#include "runtime/platform/libc.h"

// NOLINTBEGIN(readability-identifier-naming)
#define IGNORED(name)                                                                                        \
  SPAWNSAN_EXPORT long name() { return 0; }
#define MEANT IGNORED
#include "runtime/support/tsan_interface.def"
// NOLINTEND(readability-identifier-naming)

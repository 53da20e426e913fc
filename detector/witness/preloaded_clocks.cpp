// `spawnsan fix` preloads this library to learn which words of a program's output are times.
#include "detector/witness/clocks.h"

#include <dlfcn.h>

namespace {

/// Not in `make` or a test runner, whose time limits would run out.
[[gnu::constructor]] void skewClocksOfCheckedProgram() {
  if (dlsym(RTLD_DEFAULT, "__spawnsan_stand_by")) spawnsan::witness::skewClocks();
}

} // namespace

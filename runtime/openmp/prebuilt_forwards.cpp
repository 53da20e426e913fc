// Gives prebuilt code the entry points that checked code has, under libomp's names.
#include "runtime/openmp/libomp_types.h"
#include "runtime/openmp/prebuilt.h"
#include "runtime/strands/host.h"

using namespace spawnsan::openmp;

/// A tail call with these arguments passes on any number of integers and pointers, since it leaves the stack
/// alone.
using Entry = void *(void *, void *, void *, void *, void *, void *);

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier, readability-identifier-naming)
#define FORWARD(symbol, name, construct)                                                                     \
  extern "C" Entry __spawnsan_##name;                                                                        \
  SPAWNSAN_ENTRY void *symbol(void *a, void *b, void *c, void *d, void *e, void *f) {                        \
    if (PrebuiltConstruct::construct != PrebuiltConstruct::None)                                             \
      notePrebuilt(PrebuiltConstruct::construct, __builtin_return_address(0));                               \
    [[clang::musttail]] return __spawnsan_##name(a, b, c, d, e, f);                                          \
  }
#define INTERNAL(name, construct) FORWARD(__##name, name, construct)
#define ROUTINE(name) FORWARD(name, name, None)
#define CHECKED_ONLY(name)
#include "runtime/abi/openmp_entries.def"

// The real runtime would take its caller for a team of one, and compute a wrong result.
#define LACKING(symbol)                                                                                      \
  SPAWNSAN_ENTRY void symbol() {                                                                             \
    spawnsan::strands::host::cannotRun("prebuilt OpenMP code that calls " #symbol);                          \
  }
#include "runtime/openmp/lacking_entries.def"
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier, readability-identifier-naming)

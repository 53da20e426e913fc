// Makes a hook of each row of library_calls.def.
#include "detector/check/checker.h"
#include "detector/check/intercept/formats.h"
#include "detector/check/intercept/initialisers.h"
#include "detector/check/intercept/library_effects.h"
#include "detector/check/intercept/memory_streams.h"
#include "detector/check/memory/unmapped_ranges.h"
#include "runtime/abi/library_types.h"

#include <cerrno>
#include <sys/mman.h>

using namespace spawnsan;

namespace {

bool isInParallelCode() { return activeChecker && !activeChecker->detector.isIdle(); }

/// The program is about to read what the call left in errno.
void keepingErrno(auto effects) {
  const int saved = errno;
  effects();
  errno = saved;
}

} // namespace

// NOLINTBEGIN: the arguments are lists and statements, and the rows are as terse as a table's
#define LEADING(...) __VA_ARGS__ __VA_OPT__(, )
#define UNWRAP(...) __VA_ARGS__
#define HOOK(id, condition, parameters, ...)                                                                 \
  SPAWNSAN_EXPORT void __spawnsan_model_##id(LEADING parameters [[maybe_unused]] long result) noexcept {     \
    if (condition) keepingErrno([&] { __VA_ARGS__; });                                                       \
  }
#define ACCESS(when, id, names, ...) HOOK(id, isInParallelCode(), __VA_ARGS__)
#define EVENT(when, id, names, ...) HOOK(id, activeChecker, __VA_ARGS__)
#define TEXT(when, id, names, wideNames, ...)                                                                \
  namespace narrow {                                                                                         \
  using Char = char;                                                                                         \
  HOOK(id, isInParallelCode(), __VA_ARGS__)                                                                  \
  }                                                                                                          \
  namespace wide {                                                                                           \
  using Char = wchar_t;                                                                                      \
  HOOK(wide_##id, isInParallelCode(), __VA_ARGS__)                                                           \
  }
#define FORMAT(id, names, listNames, parameters, ...)                                                        \
  HOOK(list_##id, isInParallelCode(), (UNWRAP parameters, va_list rest), __VA_ARGS__)                        \
  SPAWNSAN_EXPORT void __spawnsan_model_##id(LEADING parameters long result, ...) noexcept {                 \
    va_list rest;                                                                                            \
    va_start(rest, result);                                                                                  \
    if (isInParallelCode()) keepingErrno([&] { __VA_ARGS__; });                                              \
    va_end(rest);                                                                                            \
  }
#define HARMLESS(names)
#include "runtime/abi/library_calls.def"
// NOLINTEND

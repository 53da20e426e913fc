#include "runtime/platform/caller_state.h"

#include <unwind.h>

// The linker puts these at the start of this library, and at the end of its code.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[];
extern "C" [[gnu::visibility("hidden")]] const char __etext[];

namespace spawnsan::platform {
namespace {

_Unwind_Reason_Code visitFrame(_Unwind_Context *frame, void *found) {
  const std::uintptr_t place = _Unwind_GetIP(frame);
  if (place >= reinterpret_cast<std::uintptr_t>(__ehdr_start) &&
      place < reinterpret_cast<std::uintptr_t>(__etext))
    return _URC_NO_REASON;
  CallerState state{{place}, reinterpret_cast<const char *>(_Unwind_GetCFA(frame))};
  auto *next = state.registers.begin() + 1;
  // DWARF's numbers for rbx, rbp and r12 to r15.
  for (const int number : {3, 6, 12, 13, 14, 15}) *next++ = _Unwind_GetGR(frame, number);
  *static_cast<std::optional<CallerState> *>(found) = state;
  return _URC_END_OF_STACK;
}

} // namespace

std::optional<CallerState> callerState() {
  std::optional<CallerState> found;
  _Unwind_Backtrace(visitFrame, &found);
  return found;
}

} // namespace spawnsan::platform

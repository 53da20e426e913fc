// How a program knows which object file its unchecked code came from. Only the linker knows that, so the
// driver reads the link map and leaves the answer in the file that was linked.
#pragma once

#include <string_view>

namespace spawnsan {

/// Every object that was built for checking has some code in a section of this name.
inline constexpr std::string_view kCheckedObjectSection = ".text.spawnsan_checked";

/// Not loaded. Has a line `START END FILE` for each stretch of the other objects' code. The addresses are the
/// linker's, in hexadecimal, and FILE is `ARCHIVE(MEMBER)` for a member of an archive.
inline constexpr std::string_view kUncheckedObjectsSection = ".spawnsan.unchecked";

} // namespace spawnsan

// The accesses that printf and scanf make through their formats. `arguments` is left as it was.
#pragma once

#include <cstdarg>

namespace spawnsan {

template <class Char> void printsFormat(const Char *format, va_list arguments);

/// Comes before the call, which uses up the arguments. `input` is what it scans, if that is a string.
template <class Char> void scansFormat(const Char *format, va_list arguments, const Char *input = nullptr);
/// Comes after it, with its result.
void writesScanned(long assigned);

} // namespace spawnsan

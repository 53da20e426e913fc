// A program that was not linked for checking, such as Python, finds the C library's functions before ours.
#pragma once

namespace spawnsan {

/// Binds the calls of every file that is loaded by now as if this library had been preloaded. False if the
/// heap stays unseen, since an allocator other than the C library's is left in place.
bool bindPlainHost();

/// After that, does the same for the files that have been loaded since. Otherwise does nothing.
void bindNewFiles();

} // namespace spawnsan

// The program's memory behind a stream from fmemopen or open_memstream. When the library reaches it depends
// on buffering, so opening, flushing and closing touch all of it, and any other use its first byte.
#pragma once

#include <cstdio>

namespace spawnsan {

void lendToStream(const FILE *stream, const void *memory, std::size_t size, bool isWritten);
void forgetStream(const FILE *stream);

/// Touches up to `limit` bytes of each part.
void usesLentMemory(const FILE *stream, std::size_t limit);

} // namespace spawnsan

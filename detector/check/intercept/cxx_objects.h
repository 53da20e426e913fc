// More words for library_calls.def: those for the objects of libstdc++ and of libc++.
#pragma once

#include "detector/check/intercept/library_effects.h"

namespace spawnsan {

template <class Char> void usesString(const std::basic_string<Char> &text, Effect effect) {
  // It starts with its pointer and its length.
  effect(&text, sizeof(Char *) + sizeof(std::size_t));
  effect(text.data(), text.size() * sizeof(Char));
}
void readsString(const LibcxxString &text);

/// Changes the link between a node of a std::list and the one before it.
inline void cutsBefore(const ListNode *node) {
  writes(&node->_M_prev);
  writes(&node->_M_prev->_M_next);
}

// Input streams and wide ones are laid out as a std::ostream is. Inline code reads an object's first byte,
// and the two halves of a std::iostream share only their base.

/// Input or output, which a standard stream locks while it is synchronised with stdio.
void usesStream(const std::ios &stream);
void usesStream(const std::ostream &stream);
void usesStream(const LibcxxIos &stream);
/// What no stream locks, such as a seek.
void changesStream(const std::ostream &stream);
void readsStream(const std::ostream &stream);
/// The flags, width, precision, fill or locale, which all formatted input and output read.
void changesFormat(const std::ios_base &stream);
void readsState(const std::ios &stream);

void usesBuffer(const std::streambuf *buffer, Effect effect);
/// Before and after a transfer. The areas may be the program's memory, as in a std::spanstream.
void marksAreas(const std::streambuf *buffer);
void advancesAreas(const std::streambuf *buffer);

const LibcxxIos &baseOfLibcxxStream(const void *stream);
/// Around libc++'s inline output of text, which resets the width even of a stream that is safe to share.
void beginsInsertion(const LibcxxIos &stream);
void endsInsertion(const LibcxxIos &stream);

// These do nothing to a resource that has a lock, or that the program defines.
void allocatesFrom(const std::pmr::memory_resource *resource, std::size_t bytes);
void deallocatesTo(const std::pmr::memory_resource *resource);

void changesResource(const std::pmr::memory_resource *resource);

} // namespace spawnsan

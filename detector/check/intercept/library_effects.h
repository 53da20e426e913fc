// The words in which library_calls.def says what a call does. They are for the checked thread only, and
// charge each access to the call that the program is making. A null pointer stands for no access.
#pragma once

#include "runtime/abi/library_types.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <cwctype>
#include <netinet/in.h>
#include <string>
#include <string_view>
#include <sys/uio.h>

namespace spawnsan {

/// What the C library keeps between calls. Each entry's bytes stand for its state.
inline constexpr std::array kHiddenStates = std::to_array<std::string_view>({
    // clang-format off
    "the environment", "the locale", "the log mask", "rand's state", "drand48's state", "hsearch's table",
    "mblen's state", "mbrlen's state", "mbtowc's state", "mbrtowc's state", "mbrtoc16's state",
    "wctomb's state", "wcrtomb's state", "mbsrtowcs's state", "wcsrtombs's state", "mbsnrtowcs's state",
    "wcsnrtombs's state", "getpwent's position", "getgrent's position", "getspent's position",
    "gethostent's position", "getservent's position", "getprotoent's position", "getnetent's position",
    "getfsent's position", "getttyent's position", "getutent's position", "getusershell's position",
    "getnetgrent's position",
    // clang-format on
});

/// A name that is not in the list does not compile.
consteval const std::string_view *state(std::string_view name) {
  return &kHiddenStates.at(std::ranges::find(kHiddenStates, name) - kHiddenStates.begin());
}
inline constexpr const std::string_view *kEnvironment = state("the environment");
inline constexpr const std::string_view *kLocale = state("the locale");

extern constinit char *strtokCursor;

/// Empty unless the address stands for a hidden state or for a file descriptor.
std::string nameOfHiddenState(std::uintptr_t address);

inline constexpr std::size_t kUnbounded = SIZE_MAX;

using Effect = void(const void *address, std::size_t size);
Effect readsBytes, writesBytes, writesAtomically;

/// Uses state that the library locks by itself, so that only the order of the calls can vary.
void takesTurn(const void *state);
void takesTurn(const FILE *stream);
void takesTurnAtFile(int descriptor);
/// A seek or a tell means something only if no other use comes in between.
void repositions(const FILE *stream);
void repositionsFile(int descriptor);
/// The number now stands for another file.
void renewsFile(long descriptor);
/// The call looks at files or changes them, other than by reading or writing.
void usesFiles();
/// From now on any access may.
void mapsFile();

/// A multibyte conversion that is given no `shift` state uses its `own`.
void shifts(const std::mbstate_t *shift, const std::string_view *own);

/// Before and after a call that consumes input and produces output by moving these cursors. The second
/// returns whether any output came.
void marksCursors(const char *input, const char *output);
bool advancesCursors(const char *input, const char *output);

/// Of a FILE, the first byte stands for its turns, the next for its buffer, and the third for its lock.
inline void skipsLockOf(const FILE *stream) { writesBytes(reinterpret_cast<const char *>(stream) + 1, 1); }
inline const void *lockOf(const FILE *stream) { return reinterpret_cast<const char *>(stream) + 2; }

inline bool isForWriting(const char *mode) { return *mode != 'r' || std::strchr(mode, '+'); }

void transfers(const iovec *parts, int count, std::size_t bytes, Effect effect);

inline std::size_t addressSize(int family) { return family == AF_INET6 ? sizeof(in6_addr) : sizeof(in_addr); }

/// The program may now use the bytes beyond those that it asked for.
void claimsSlack(const void *block, std::size_t usableSize);

std::size_t wholePages(std::size_t bytes);
/// `start` and `moved` are the call's result.
void maps(long start, std::size_t bytes, bool replaces);
void remaps(const char *start, std::size_t bytes, long moved, std::size_t newBytes, int flags);

template <class T> void reads(const T *first, std::size_t count = 1) {
  readsBytes(first, count * sizeof(T)); // NOLINT(bugprone-sizeof-expression): T may be a pointer
}
template <class T> void writes(const T *first, std::size_t count = 1) {
  writesBytes(first, count * sizeof(T)); // NOLINT(bugprone-sizeof-expression): T may be a pointer
}
template <class T> void writes(Last<T> last) { writes(last.pointer); }

template <class T> T *as(auto value) { return reinterpret_cast<T *>(value); }

/// Of a result that is negative on failure.
inline std::size_t amount(long result) { return std::max(result, 0L); }

/// How many characters a search passed over, with the one that it found.
template <class Char> std::size_t countThrough(const Char *first, long found, std::size_t otherwise) {
  return found != 0 ? as<Char>(found) - first + 1 : otherwise;
}

inline std::size_t length(const char *text, std::size_t limit = kUnbounded) {
  return limit == kUnbounded ? std::strlen(text) : strnlen(text, limit);
}
inline std::size_t length(const wchar_t *text, std::size_t limit = kUnbounded) {
  return limit == kUnbounded ? std::wcslen(text) : wcsnlen(text, limit);
}

/// With its terminator, if that comes within the limit.
template <class Char> void readsText(const Char *text, std::size_t limit = kUnbounded) {
  if (text) reads(text, std::min(length(text, limit) + 1, limit));
}
template <class Char> void writesText(const Char *text) {
  if (text) writes(text, length(text) + 1);
}

template <class Char> void appends(const Char *to, const Char *from, std::size_t limit) {
  readsText(to);
  readsText(from, limit);
  writes(to + length(to), length(from, limit) + 1);
}

enum class Case : bool { Matters, Ignored };

/// Up to the first difference.
template <class Char> void compares(const Char *first, const Char *second, std::size_t limit, Case letters) {
  const auto fold = [&](std::make_unsigned_t<Char> letter) {
    return letters == Case::Ignored ? std::towlower(letter) : static_cast<wint_t>(letter);
  };
  std::size_t same = 0;
  while (same < limit && first[same] != 0 && fold(first[same]) == fold(second[same])) ++same;
  reads(first, std::min(same + 1, limit));
  reads(second, std::min(same + 1, limit));
}

template <class Char> void endsToken(const Char *token, const Char *separators) {
  const Char *end = token;
  while (*end != 0 && !std::char_traits<Char>::find(separators, length(separators), *end)) ++end;
  readsText(separators);
  reads(token, end - token + 1);
  if (*end != 0) writes(end);
}

template <class Char> void splits(const Char *text, const Char *separators, Char *const *cursor) {
  writes(cursor);
  if (!text) text = *cursor;
  if (!text) return;
  const Char *token = text;
  while (std::char_traits<Char>::find(separators, length(separators), *token)) ++token;
  reads(text, token - text);
  endsToken(token, separators);
}

/// Parses the text again if the caller did not ask where the number ends.
template <class Char> void parsesInteger(const Char *text, Char *const *end, int base) {
  Char *stop = const_cast<Char *>(text);
  if (end)
    stop = *end;
  else if constexpr (std::is_same_v<Char, char>)
    std::strtoull(text, &stop, base);
  else
    std::wcstoull(text, &stop, base);
  reads(text, stop - text + 1);
  writes(end);
}

/// Without a `locale`, in the global one.
template <class Char> void parsesReal(const Char *text, Char *const *end, locale_t locale = nullptr) {
  Char *stop = nullptr;
  if (end)
    stop = *end;
  else if constexpr (std::is_same_v<Char, char>)
    locale ? strtold_l(text, &stop, locale) : std::strtold(text, &stop);
  else
    locale ? wcstold_l(text, &stop, locale) : std::wcstold(text, &stop);
  reads(text, stop - text + 1);
  writes(end);
  if (!locale) reads(kLocale);
}

} // namespace spawnsan

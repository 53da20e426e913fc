#include "detector/check/intercept/cxx_objects.h"

#include "detector/check/checker.h"

#include <dlfcn.h>
#include <typeinfo>

namespace spawnsan {

// libc++'s objects, as version 1 of its ABI lays them out.
struct LibcxxString {
  std::size_t capacity; ///< Its lowest bit says that the characters are on the heap, and not in here.
  std::size_t size;
  const char *data;
};

struct LibcxxIos {
  const void *table;
  unsigned flags;
  long precision;
  long width;
  unsigned state;
  unsigned exceptions;
  const void *buffer;
};

namespace {

/// The mangled name of a polymorphic object's class. Empty if that was compiled with -fno-rtti.
std::string_view classOf(const void *object) {
  const std::type_info *type = (*static_cast<const std::type_info *const *const *>(object))[-1];
  return type ? type->name() : "";
}

struct Format : std::ios_base {
  /// The precision, the width and the flags, which lie together.
  static void use(const std::ios_base &stream, Effect effect) {
    const char *first = as<const char>(&(stream.*&Format::_M_precision));
    effect(first, as<const char>(&(stream.*&Format::_M_flags) + 1) - first);
  }
};

struct Areas : std::streambuf {
  struct Cursors {
    const char *inputStart;
    const char *input;
    const char *outputStart;
    const char *output;
  };

  static Cursors of(const std::streambuf *buffer) {
    if (!buffer) return {};
    return {(buffer->*&Areas::eback)(), (buffer->*&Areas::gptr)(), (buffer->*&Areas::pbase)(),
            (buffer->*&Areas::pptr)()};
  }

  /// A buffer without any passes everything to its virtual functions, which may lock.
  static bool exist(const std::streambuf *buffer) { return of(buffer).input || of(buffer).output; }
};

constinit Areas::Cursors markedAreas{};

/// std::cout or one of its kin, whatever buffer the program has given it.
bool isStandardStream(const std::ios &stream) {
  static const auto kStreams = [] {
    std::array<const void *, 8> found{"_ZSt3cin",  "_ZSt4cout",  "_ZSt4cerr",  "_ZSt4clog",
                                      "_ZSt4wcin", "_ZSt5wcout", "_ZSt5wcerr", "_ZSt5wclog"};
    for (const void *&entry : found) entry = dlsym(RTLD_DEFAULT, static_cast<const char *>(entry));
    return found;
  }();
  return std::ranges::find(kStreams, dynamic_cast<const void *>(&stream)) != kStreams.end();
}

bool isSafeToShare(const std::ios &stream) {
  const std::streambuf *buffer = stream.rdbuf();
  return !Areas::exist(buffer) &&
         ((buffer && classOf(buffer).starts_with("N9__gnu_cxx18stdio_sync_filebuf")) ||
          isStandardStream(stream));
}

bool isSafeToShare(const LibcxxIos &stream) {
  const std::string_view name = stream.buffer ? classOf(stream.buffer) : "";
  return name.starts_with("NSt3__111__stdoutbuf") || name.starts_with("NSt3__110__stdinbuf");
}

/// An exception would leave checking off.
bool insertsUnchecked(const LibcxxIos &stream) { return isSafeToShare(stream) && stream.exceptions == 0; }

bool isUnlockedPool(std::string_view name) { return name.ends_with("3pmr28unsynchronized_pool_resourceE"); }
bool isMonotonic(std::string_view name) { return name.ends_with("3pmr25monotonic_buffer_resourceE"); }

/// Where one of libstdc++'s unlocked resources may go for this many bytes. Null if it has them.
const std::pmr::memory_resource *upstreamFor(const std::pmr::memory_resource *resource, std::size_t bytes) {
  const std::string_view name = classOf(resource);
  if (!name.starts_with("NSt3pmr")) return nullptr;
  if (isUnlockedPool(name))
    return static_cast<const std::pmr::unsynchronized_pool_resource *>(resource)->upstream_resource();
  // After the table come the next free byte and the number of those left.
  const std::size_t left = as<const std::size_t>(resource)[2];
  return bytes > left
             ? static_cast<const std::pmr::monotonic_buffer_resource *>(resource)->upstream_resource()
             : nullptr;
}

} // namespace

void readsString(const LibcxxString &text) {
  reads(&text);
  if ((text.capacity & 1) != 0) reads(text.data, text.size);
}

void usesStream(const std::ios &stream) {
  Format::use(stream, readsBytes);
  if (isSafeToShare(stream)) return takesTurn(&stream);
  writesBytes(&stream, 1);
  Format::use(stream, writesBytes);
  usesBuffer(stream.rdbuf(), writesBytes);
}

void usesStream(const std::ostream &stream) {
  if (!isSafeToShare(stream)) writesBytes(&stream, 1);
  usesStream(static_cast<const std::ios &>(stream));
}

void usesStream(const LibcxxIos &stream) {
  if (!isSafeToShare(stream)) {
    writes(&stream.width);
    writes(&stream.state);
    return writesBytes(stream.buffer, 1);
  }
  takesTurn(&stream);
  reads(&stream.flags);
  reads(&stream.precision);
  reads(&stream.width);
}

void changesStream(const std::ostream &stream) {
  writesBytes(&stream, 1);
  writesBytes(static_cast<const std::ios *>(&stream), 1);
  changesFormat(stream);
  usesBuffer(stream.rdbuf(), writesBytes);
}

void readsStream(const std::ostream &stream) {
  readsState(stream);
  usesBuffer(stream.rdbuf(), readsBytes);
}

void changesFormat(const std::ios_base &stream) { Format::use(stream, writesBytes); }

void readsState(const std::ios &stream) { Format::use(stream, readsBytes); }

void usesBuffer(const std::streambuf *buffer, Effect effect) {
  if (!buffer) return;
  const std::string_view name = classOf(buffer);
  const bool isUnlocked = Areas::exist(buffer) || name.starts_with("St13basic_filebuf") ||
                          name.starts_with("NSt7__cxx1115basic_stringbuf");
  (isUnlocked ? effect : readsBytes)(buffer, 1);
}

void marksAreas(const std::streambuf *buffer) { markedAreas = Areas::of(buffer); }

void advancesAreas(const std::streambuf *buffer) {
  const Areas::Cursors before = std::exchange(markedAreas, {});
  const Areas::Cursors now = Areas::of(buffer);
  if (now.inputStart == before.inputStart) reads(before.input, amount(now.input - before.input));
  if (now.outputStart == before.outputStart) writes(before.output, amount(now.output - before.output));
}

const LibcxxIos &baseOfLibcxxStream(const void *stream) {
  // The offset of the virtual base comes before that of the whole object, and the type.
  const std::ptrdiff_t offset = (*static_cast<const std::ptrdiff_t *const *>(stream))[-3];
  return *as<const LibcxxIos>(static_cast<const char *>(stream) + offset);
}

void beginsInsertion(const LibcxxIos &stream) {
  if (!insertsUnchecked(stream)) return;
  usesStream(stream);
  activeChecker->detector.disableChecking();
}

void endsInsertion(const LibcxxIos &stream) {
  if (insertsUnchecked(stream)) activeChecker->detector.enableChecking();
}

void allocatesFrom(const std::pmr::memory_resource *resource, std::size_t bytes) {
  while (resource && (isUnlockedPool(classOf(resource)) || isMonotonic(classOf(resource)))) {
    changesResource(resource);
    resource = upstreamFor(resource, bytes);
  }
}

void deallocatesTo(const std::pmr::memory_resource *resource) {
  // A monotonic resource takes nothing back.
  if (isUnlockedPool(classOf(resource))) changesResource(resource);
}

void changesResource(const std::pmr::memory_resource *resource) {
  // Every virtual call reads the pointer to the table, so the word after it stands for the state.
  writes(as<const std::size_t>(resource) + 1);
}

} // namespace spawnsan

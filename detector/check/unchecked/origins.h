// Says where the code at an address came from, and so how far it is checked.
#pragma once

#include "detector/process/loaded_files.h"

#include <map>
#include <set>
#include <unordered_map>

namespace spawnsan {

struct Origin {
  enum Kind : std::uint8_t {
    Checked,
    Modelled,        ///< In this library, or in an archive of the compiler's or the C library's.
    StandardLibrary, ///< A shared library of theirs.
    SharedLibrary,
    PlainObject, ///< Linked into one file with checked code.
  };

  Kind kind;
  std::string file{};     ///< Without its directory: `libz.so.1`, `tree.o`, `libtree.a(node.o)`.
  std::string function{}; ///< Demangled; empty if it is not known.
  bool isTrusted = false; ///< A `called_from_lib:` rule names it.

  /// Whether the user could have built it for checking, and has not said that it needs none.
  [[nodiscard]] bool isSuspect() const { return kind >= SharedLibrary && !isTrusted; }
};

class Origins {
public:
  explicit Origins(const std::vector<std::string> &trustedNames) : trustedNames_(trustedNames) {}

  /// `code` is any address in a translation unit that was built for checking.
  void addCheckedCode(const void *code) { checkedFiles_.insert(fileAt(code).start); }

  /// Of what a call to `target` runs. `symbol` is its name, if that is known.
  const Origin &ofFunction(const void *target, const char *symbol = nullptr);
  /// Of any address in unchecked code.
  Origin at(const void *code, const char *symbol = nullptr);

  [[nodiscard]] bool trusts(const std::string &path) const;

private:
  struct Object {
    std::uintptr_t start;
    std::string path;
  };
  /// By the end of each stretch of code.
  using Objects = std::map<std::uintptr_t, Object>;

  const Objects &objectsOf(const LoadedFile &file);

  const std::vector<std::string> &trustedNames_;
  std::set<const void *> checkedFiles_;
  std::map<std::string, Objects> objects_;
  std::unordered_map<const void *, Origin> functions_;
};

/// Whether this is a library or an object of the compiler's or the C library's.
bool isStandardFile(const std::string &path);

/// What to do about a file that was not built for checking, to end a message with.
std::string adviceFor(const Origin &origin);

} // namespace spawnsan

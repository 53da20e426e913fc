#include "detector/check/unchecked/origins.h"

#include "detector/check/checker.h"
#include "detector/report/suppressions.h"
#include "runtime/abi/linked_objects.h"
#include "runtime/platform/elf_sections.h"
#include "runtime/platform/function_entries.h"

#include <ranges>

namespace spawnsan {
namespace {

std::string withoutDirectory(const std::string &path) {
  const std::size_t member = path.ends_with(')') ? path.rfind('(') : std::string::npos;
  return path.substr(path.rfind('/', member) + 1);
}

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

/// For a file that does not say which objects it was made of.
bool isStandardName(std::string_view symbol) {
  return startsWithAny(symbol, {"__", "_ZS", "_ZNS", "_ZNKS"}) || symbol == "pthread_atfork";
}

/// Follows a stub of the procedure linkage table, even one that has not been bound yet.
const void *entryOf(const void *target, const char *symbol) {
  const LoadedFile file = fileAt(target);
  if (!file.start) return target;
  const void *entry = platform::pastStub(target);
  if (entry == target || fileAt(entry).start != file.start || !symbol) return entry;
  const void *definition =
      definitionFor(symbol, target, [](const void *found) { return platform::pastStub(found) == found; });
  return definition ? definition : entry;
}

} // namespace

const Origin &Origins::ofFunction(const void *target, const char *symbol) {
  if (const auto known = functions_.find(target); known != functions_.end()) return known->second;
  const OwnWork scope;
  const void *entry = entryOf(target, symbol ? symbol : symbolAt(target));
  Origin origin =
      fileAt(entry).start && platform::isCheckedFunction(entry) ? Origin{Origin::Checked} : at(entry, symbol);
  if (!symbol) symbol = symbolAt(entry);
  if (symbol) origin.function = demangle(symbol);
  // Their models are at the inline members that make these virtual calls.
  if (origin.kind == Origin::StandardLibrary &&
      startsWithAny(origin.function, {"std::pmr::", "std::__1::pmr::"}))
    origin.kind = Origin::Modelled;
  return functions_[target] = origin;
}

Origin Origins::at(const void *code, const char *symbol) {
  const OwnWork scope;
  const LoadedFile file = fileAt(code);
  if (!file.start) return {Origin::SharedLibrary, "generated code"};
  if (withoutDirectory(file.path).starts_with("libspawnsan_")) return {Origin::Modelled};
  const auto origin = [&](Origin::Kind kind, const std::string &path) {
    return Origin{kind, withoutDirectory(path), {}, trusts(path) || trusts(file.path)};
  };
  if (!file.isExecutable && isStandardFile(file.path)) return origin(Origin::StandardLibrary, file.path);

  const Objects &objects = objectsOf(file);
  const std::uintptr_t address = addressOf(code) - file.bias;
  if (const auto found = objects.upper_bound(address);
      found != objects.end() && found->second.start <= address)
    return origin(isStandardFile(found->second.path) ? Origin::Modelled : Origin::PlainObject,
                  found->second.path);
  if (objects.empty() && !checkedFiles_.contains(file.start)) return origin(Origin::SharedLibrary, file.path);
  return origin(objects.empty() && symbol && isStandardName(symbol) ? Origin::Modelled : Origin::PlainObject,
                file.path);
}

/// As for other rules, a name without a slash does not look at directories.
bool Origins::trusts(const std::string &path) const {
  const std::string file = withoutDirectory(path);
  return std::ranges::any_of(trustedNames_, [&](const std::string &name) {
    if (name.find('/') != std::string::npos) return report::matchesPattern(name, path);
    return report::matchesPattern(name, file) || report::matchesPattern(name, file.substr(0, file.find('(')));
  });
}

const Origins::Objects &Origins::objectsOf(const LoadedFile &file) {
  const auto [entry, isNew] = objects_.try_emplace(file.isExecutable ? "/proc/self/exe" : file.path);
  if (!isNew) return entry->second;
  const std::string lines =
      platform::ElfSections(entry->first.c_str(), O_RDONLY).contentsOf(kUncheckedObjectsSection);
  for (const auto part : std::views::split(lines, '\n')) {
    const std::string line(part.begin(), part.end());
    char *rest = nullptr;
    const std::uintptr_t start = std::strtoul(line.c_str(), &rest, 16);
    const std::uintptr_t end = std::strtoul(rest, &rest, 16);
    if (*rest == ' ') entry->second[end] = {start, rest + 1};
  }
  return entry->second;
}

bool isStandardFile(const std::string &path) {
  return startsWithAny(
      withoutDirectory(path),
      {"ld-linux",        "libatomic.",   "libc.",      "libc++.",     "libc++abi.", "libc++experimental.",
       "libc_nonshared.", "libclang_rt.", "libdl.",     "libgcc.",     "libgcc_eh.", "libgcc_s.",
       "libm.",           "libm-2.",      "libmvec.",   "libpthread.", "librt.",     "libspawnsan_",
       "libstdc++",       "libsupc++.",   "libunwind.", "linux-vdso."});
}

std::string adviceFor(const Origin &origin) {
  const std::string rule = "the rule 'called_from_lib:" + origin.file.substr(0, origin.file.find('(')) + '\'';
  if (origin.kind == Origin::StandardLibrary)
    return "if the call is safe, mark its line with 'spawnsan: ignore'";
  return "rebuild it with spawnsan-cc, or trust it with " + rule;
}

} // namespace spawnsan

#include "detector/check/intercept/plain_host.h"

#include "detector/check/checker.h"
#include "detector/process/loaded_files.h"
#include "runtime/platform/import_slots.h"

#include <gnu/libc-version.h>
#include <set>

namespace spawnsan {
namespace {

constinit bool hasPlainHost = false;
/// The start of the file that defines malloc, if that is not the C library. Its functions stay in use.
constinit const void *otherAllocator = nullptr;

/// Copied, since dlsym must not be called while the loader's list is locked.
std::vector<dl_phdr_info> loadedFiles() {
  std::vector<dl_phdr_info> files;
  dl_iterate_phdr(
      [](dl_phdr_info *file, std::size_t /*size*/, void *list) {
        static_cast<std::vector<dl_phdr_info> *>(list)->push_back(*file);
        return 0;
      },
      &files);
  return files;
}

const void *startOfFileWith(const void *address) {
  dl_find_object file{};
  return _dl_find_object(const_cast<void *>(address), &file) == 0 ? file.dlfo_map_start : nullptr;
}

bool isInCLibrary(const void *address) {
  return startOfFileWith(address) == startOfFileWith(gnu_get_libc_version());
}
bool isOurs(const void *address) { return startOfFileWith(address) == startOfFileWith(&hasPlainHost); }

/// Null if the file has just been unloaded. Otherwise it stays loaded until dlclose.
void *hold(const dl_phdr_info &file) {
  return dlopen(*file.dlpi_name != '\0' ? file.dlpi_name : nullptr, RTLD_LAZY | RTLD_NOLOAD);
}

/// The files that were loaded first are searched first.
const void *findOtherAllocator() {
  for (const dl_phdr_info &file : loadedFiles()) {
    void *handle = hold(file);
    if (!handle) continue;
    const void *function = dlsym(handle, "malloc");
    dlclose(handle);
    if (function && platform::isDefinition(function))
      return isInCLibrary(function) ? nullptr : startOfFileWith(function);
  }
  return nullptr;
}

/// An allocator may leave some of the family to the C library, and then free what that returns.
bool isAllocators(const char *name) {
  const std::string_view symbol = name;
  return symbol.find("alloc") != std::string_view::npos || symbol.ends_with("memalign") || symbol == "free" ||
         startOfFileWith(dlsym(RTLD_DEFAULT, name)) == otherAllocator;
}

bool bindLoadedFiles() {
  const OwnWork scope;
  static void *const kOurs = dlopen(fileAt(&hasPlainHost).path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  static auto *const kBound = new std::set<const void *>;
  bool isBound = kOurs != nullptr;
  for (const dl_phdr_info &file : loadedFiles()) {
    // The file is held for good, so that no other takes its address.
    if (!kOurs || !kBound->insert(file.dlpi_phdr).second || isOurs(file.dlpi_phdr) || !hold(file)) continue;
    for (const platform::ImportSlot &slot : platform::importSlotsOf(file)) {
      if (slot.isDefinedInFile && !isInCLibrary(slot.address)) continue;
      if (otherAllocator && isAllocators(slot.symbol)) continue;
      if (void *function = dlsym(kOurs, slot.symbol);
          function && isOurs(function) && *slot.address != function)
        isBound &= slot.bind(function);
    }
  }
  dlerror();
  return isBound;
}

} // namespace

bool bindPlainHost() {
  otherAllocator = findOtherAllocator();
  hasPlainHost = bindLoadedFiles();
  return hasPlainHost && !otherAllocator;
}

void bindNewFiles() {
  if (hasPlainHost && !bindLoadedFiles())
    startedChecker()->reporter->cannotVouch("the system refused to bind a library's calls to SpawnSan");
}

} // namespace spawnsan

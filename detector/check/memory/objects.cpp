#include "detector/check/memory/objects.h"

#include "detector/check/checker.h"
#include "detector/check/intercept/library_effects.h"
#include "detector/check/memory/stacks.h"
#include "detector/process/loaded_files.h"
#include "runtime/platform/process_facts.h"
#include "runtime/strands/fiber.h"

#include <cstring>

namespace spawnsan {
namespace {

report::Object objectFor(report::Storage storage, const Variable &variable, std::uint64_t size,
                         std::uint64_t offset) {
  const char *name = variable.name.get();
  return {storage, name ? name : "", positionOf(variable.file.get(), variable.line, variable.column),
          size,    offset,           {}};
}

bool isStandardStream(std::string_view symbol) {
  constexpr std::array kStreams{"std::cin",  "std::cout",  "std::cerr",  "std::clog",
                                "std::wcin", "std::wcout", "std::wcerr", "std::wclog"};
  return std::ranges::find(kStreams, symbol) != kStreams.end();
}

std::string nameInLibrary(std::uintptr_t address, const std::string &symbol) {
  // glibc's standard streams are _IO_2_1_stdout_ and so on.
  constexpr std::string_view kPrefix = "_IO_2_1_";
  if (symbol.starts_with(kPrefix)) return symbol.substr(kPrefix.size(), symbol.size() - kPrefix.size() - 1);
  return symbol.empty() ? nameOfHiddenState(address) : symbol;
}

std::span<const char> firstStack() {
  static const std::span<const char> kBytes = [] {
    const OwnWork scope;
    return platform::threadStack();
  }();
  return kBytes;
}

bool isOnStack(std::uintptr_t address) {
  return contains(machineStack(), address) || contains(firstStack(), address);
}

} // namespace

std::span<const char> machineStack() {
  const strands::Fiber *fiber = strands::runningFiber;
  return fiber && !fiber->stack.empty() ? fiber->stack : firstStack();
}

Objects::Objects(Detector &detector) : detector_(detector) {
  firstStack(); // Now, before the program can use up its files.
}

std::optional<DynamicLocal> Objects::liveLocalAt(std::uintptr_t address) const {
  std::optional<DynamicLocal> found;
  const auto test = [&](std::uintptr_t start, std::uint64_t size, const Variable &variable) {
    if (address - start < size) found = {start, size, &variable};
    return found.has_value();
  };
  detector_.stack().find([&](const Activation &activation) {
    const Ref<Variable> *variables = activation.group->locals.get();
    for (std::size_t index = 0; index < activation.locals.size(); ++index)
      if (const Variable &variable = *variables[index].get();
          test(activation.locals[index].local, variable.size, variable))
        return true;
    return false;
  });
  for (const DynamicLocal &local : dynamicLocals_)
    if (found || test(local.start, local.size, *local.variable)) break;
  return found;
}

const Variable *Objects::endedLocalIn(const Conflict &conflict) const {
  for (const Handle handle : {conflict.first, conflict.second})
    if (const Variable *dead = handle != kNobody ? detector_.state().siteFor(handle).variable.get() : nullptr)
      return dead;
  return nullptr;
}

void Objects::sortGlobals() {
  for (const auto &table : std::exchange(unsorted_, {}))
    for (const GlobalEntry &entry : table)
      if (entry.variable->size != 0)
        globals_.try_emplace(addressOf(entry.address) + entry.variable->size, &entry);
}

std::optional<Bytes> Objects::globalFor(const ObjectKey &key) {
  sortGlobals();
  for (const auto &[end, entry] : globals_)
    if (key == ObjectKey{report::Storage::Global, {entry->variable}})
      return Bytes{addressOf(entry->address), end};
  return std::nullopt;
}

const GlobalEntry *Objects::globalAt(std::uintptr_t address) {
  if (!unsorted_.empty()) sortGlobals();
  const auto next = globals_.upper_bound(address);
  return next != globals_.end() && addressOf(next->second->address) <= address ? next->second : nullptr;
}

/// The lines that report::allocatorsOf() chooses from.
const ObjectKey &Objects::keyOfBlock(Handle allocation) {
  // A hot race on blocks from a deep recursion must not walk all of it each time.
  constexpr unsigned kMostCalls = 256;
  const std::pair current(allocation, detector_.collections());
  if (std::exchange(lastAllocation_, current) == current) return lastBlockKey_;
  const HotState &state = detector_.state();
  std::array<const Location *, report::kMostAllocators> lines{};
  std::size_t count = 0;
  for (unsigned calls = 0; calls < kMostCalls && allocation != kNobody && count < lines.size(); ++calls) {
    for (const Location *at = state.siteFor(allocation).location.get(); at && count < lines.size();
         at = at->inlinedAt.get()) {
      const auto isInSameFunction = [&](const Location *other) {
        return std::strcmp(other->function.get(), at->function.get()) == 0;
      };
      if (!isLibrary(*at) && std::ranges::none_of(std::span(lines).first(count), isInSameFunction))
        lines[count++] = at;
    }
    allocation = state.recordFor(allocation).caller;
  }
  std::ranges::copy(lines, lastBlockKey_.origin.begin());
  return lastBlockKey_;
}

bool Objects::isInLoadedFile(std::uintptr_t address) {
  constexpr unsigned kPageBits = 12;
  const auto [entry, isNew] = loadedPages_.try_emplace(address >> kPageBits);
  if (isNew) entry->second = !lookUp(address).file.empty();
  return entry->second;
}

ObjectKey Objects::keyOf(const Conflict &conflict) {
  const std::uintptr_t address = conflict.address;
  if (const GlobalEntry *global = globalAt(address)) return {report::Storage::Global, {global->variable}};
  // Before the locals, since finding one walks the whole stack.
  if (const auto block = isOnStack(address) ? std::nullopt : detector_.heap().containing(address))
    return keyOfBlock(block->allocation);
  if (const auto local = liveLocalAt(address)) return {report::Storage::Stack, {local->variable}};
  if (const Variable *dead = endedLocalIn(conflict)) return {report::Storage::Stack, {dead}};
  if (isOnStack(address)) return {report::Storage::Stack};
  if (isInLoadedFile(address)) return {report::Storage::Global, {reinterpret_cast<const void *>(address)}};
  return {};
}

std::span<const char> Objects::extentAt(std::uintptr_t address) {
  const auto bytes = [](std::uintptr_t start, std::size_t size) {
    return std::span(reinterpret_cast<const char *>(start), size);
  };
  if (const GlobalEntry *global = globalAt(address))
    return bytes(addressOf(global->address), global->variable->size);
  if (const auto block = isOnStack(address) ? std::nullopt : detector_.heap().containing(address))
    return bytes(block->start, block->size);
  if (const auto local = liveLocalAt(address)) return bytes(local->start, local->size);
  return {};
}

bool Objects::isOlderThanFork(std::uintptr_t address) {
  if (contains(firstStack(), address)) return address >= outermostFork_;
  return globalAt(address) ||
         (!isOnStack(address) && !detector_.heap().containing(address) && isInLoadedFile(address));
}

report::Object Objects::describe(const Conflict &conflict) {
  const HotState &state = detector_.state();
  const std::uintptr_t address = conflict.address;
  if (const GlobalEntry *global = globalAt(address))
    return objectFor(report::Storage::Global, *global->variable, global->variable->size,
                     address - addressOf(global->address));
  if (const auto local = liveLocalAt(address))
    return objectFor(report::Storage::Stack, *local->variable, local->size, address - local->start);
  if (const Variable *dead = endedLocalIn(conflict)) return objectFor(report::Storage::Stack, *dead, 0, 0);

  report::Object object;
  if (const auto block = detector_.heap().containing(address)) {
    object = {report::Storage::Heap,
              {},
              {},
              block->size,
              address - block->start,
              stackOf(state, block->allocation)};
    if (const Location *place = userLocationOf(state, block->allocation))
      object.position = positionOf(place->file.get(), place->line, place->column);
  } else if (isOnStack(address)) {
    object.storage = report::Storage::Stack;
  } else if (const LoadedAddress loaded = lookUp(address); !loaded.file.empty()) {
    object.storage = report::Storage::Global;
    object.name = nameInLibrary(address, loaded.symbol);
  }
  return object;
}

bool Objects::isCoincidence(const Conflict &conflict) {
  const std::uintptr_t address = conflict.address;
  return libraryState_.contains(address) || isInUncheckedFrame(conflict) || isLibraryState(address);
}

/// Such things as the caches of locales. The standard streams have a model.
bool Objects::isLibraryState(std::uintptr_t address) {
  const LoadedAddress loaded = lookUp(address);
  const bool isGuarded =
      !isStandardStream(loaded.symbol) && loaded.file.find("/libstdc++.so") != std::string::npos;
  if (isGuarded) libraryState_.insert(address);
  return isGuarded;
}

bool Objects::isInUncheckedFrame(const Conflict &conflict) const {
  // Only a frame that was made after the fork, and is still there, can be newer than the first access.
  const SpBags::Level *level = detector_.bags().levelOf(conflict.first);
  const std::uintptr_t fork = level ? addressOf(level->region) : outermostFork_;
  if (!contains(machineStack(), conflict.address) ||
      (contains(machineStack(), fork) && conflict.address >= fork) ||
      conflict.address < reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) ||
      liveLocalAt(conflict.address))
    return false;
  const HotState &state = detector_.state();
  for (Handle at = conflict.second; at != kNobody; at = state.recordFor(at).caller) {
    const SiteKind kind = state.siteFor(at).kind;
    if (mayCallOut(kind)) return true;
    if (kind == SiteKind::OpenMp || (level && recordOf(at) < level->firstRecord)) break;
  }
  return false;
}

} // namespace spawnsan

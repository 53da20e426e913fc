#include "detector/report/race_id.h"

#include "detector/report/paths.h"
#include "runtime/abi/source_lines.h"

#include <algorithm>
#include <array>
#include <cstdio>

namespace spawnsan::report {
namespace {

std::string spelling(const Location &location) {
  const auto &[file, line, column] = location;
  return file + ':' + std::to_string(line) + ':' + std::to_string(column) + '\n';
}

bool hasFunction(const Stack &stack, const std::string &function) {
  return std::ranges::find(stack, function, &Frame::function) != stack.end();
}

Location asGiven(const SourcePosition &position) { return {position.file, position.line, position.column}; }

} // namespace

Frame userFrameOf(const Stack &stack) {
  if (stack.empty()) return {};
  const auto own = std::ranges::find(stack, false, &Frame::library);
  return own == stack.end() ? stack.front() : *own;
}

Stack allocatorsOf(const Race &race) {
  Stack allocators;
  for (const Frame &frame : race.object.allocation) {
    if (frame.library || hasFunction(allocators, frame.function)) continue;
    allocators.push_back(frame);
    if (allocators.size() == kMostAllocators ||
        (hasFunction(race.first.stack, frame.function) && hasFunction(race.second.stack, frame.function)))
      break;
  }
  return allocators;
}

Location acrossPrograms(const SourcePosition &position) {
  return {pathOf(position).lexically_normal(), position.line, position.column};
}

RaceKey raceKey(const Race &race, Location (&locate)(const SourcePosition &)) {
  const Object &object = race.object;
  RaceKey key{
      locate(locationOf(race.first)), locate(locationOf(race.second)), object.storage, object.name, {}};
  if (key.greater < key.lesser) std::swap(key.lesser, key.greater);
  // A temporary has no place of its own, only that of some use.
  if (!object.name.empty()) key.origin.push_back(locate(object.position));
  for (const Frame &frame : allocatorsOf(race)) key.origin.push_back(locate(frame.position));
  return key;
}

std::string shortDigest(std::string_view text) {
  std::array<char, 9> digits{};
  std::snprintf(digits.data(), digits.size(), "%08x", shortHash(text));
  return digits.data();
}

std::string raceId(const Race &race) {
  const RaceKey key = raceKey(race, asGiven);
  std::string text = spelling(key.lesser) + spelling(key.greater) +
                     std::to_string(static_cast<int>(key.storage)) + key.name + '\n';
  for (const Location &location : key.origin) text += spelling(location);
  return shortDigest(text);
}

} // namespace spawnsan::report

#include "detector/report/fingerprint.h"

#include "detector/report/paths.h"
#include "detector/report/race_id.h"
#include "detector/report/source_text.h"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>

namespace spawnsan::report {
namespace {

/// Drops what depends on which instantiation ran first, and on how many lambdas come before this one.
std::string lastingName(std::string_view function) {
  std::string name;
  int depth = 0;
  bool isInNumber = false;
  for (const char character : function) {
    if (character == '<' || character == '(') ++depth;
    isInNumber = character >= '0' && character <= '9' &&
                 (isInNumber || name.ends_with("$_") || name.ends_with("'lambda"));
    if (depth == 0 && !isInNumber) name += character;
    if ((character == '>' || character == ')') && depth > 0) --depth;
  }
  return name;
}

std::string codeIn(std::string_view text) { return scanLine(text, Quotes::AllCount).code; }

std::string fileNameOf(const SourcePosition &position) { return pathOf(position).filename().string(); }

std::string describe(const Access &access, bool readsSource) {
  const Frame frame = userFrameOf(access);
  const SourcePosition &position = frame.position;
  const std::optional<SourceLine> line =
      readsSource ? SourceText(position).at(position.line, position.column) : std::nullopt;
  const std::string place =
      line ? codeIn(line->before + line->rest) + '\n' + std::to_string(codeIn(line->before).size())
           : std::to_string(position.line) + ':' + std::to_string(position.column);
  return fileNameOf(position) + '\n' + lastingName(frame.function) + '\n' + place + '\n';
}

std::string makeFingerprint(const Race &race, bool readsSource) {
  const auto [lesser, greater] =
      std::minmax({describe(race.first, readsSource), describe(race.second, readsSource)});
  std::array<char, kFingerprintDigits + 1> digits{};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64, stableHash(lesser + greater));
  return digits.data();
}

} // namespace

std::string lineSignatureOf(const Frame &frame) {
  const SourcePosition &position = frame.position;
  // Reports of earlier versions have no hashes.
  const std::uint32_t code =
      frame.codeHash != 0 ? frame.codeHash : SourceText(position).factsOf(position.line).codeHash;
  return shortDigest(fileNameOf(position) + '\n' + lastingName(frame.function) + '\n' +
                     std::to_string(code != 0 ? code : position.line));
}

std::string signatureOf(const Race &race) {
  const auto [lesser, greater] =
      std::minmax({lineSignatureOf(userFrameOf(race.first)), lineSignatureOf(userFrameOf(race.second))});
  std::string object = std::to_string(static_cast<int>(race.object.storage));
  if (!race.object.name.empty()) object += fileNameOf(race.object.position) + '\n' + race.object.name;
  for (const Frame &frame : allocatorsOf(race)) object += lineSignatureOf(frame);
  return lesser + greater + '-' + shortDigest(object);
}

std::string fingerprintOf(const Race &race) { return makeFingerprint(race, /*readsSource=*/true); }

void completeFingerprint(Race &race) {
  if (race.fingerprint == makeFingerprint(race, /*readsSource=*/false))
    race.fingerprint = fingerprintOf(race);
}

} // namespace spawnsan::report

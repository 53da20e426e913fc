#include "detector/check/trials/messages.h"

#include "detector/report/journal_format.h"
#include "runtime/strands/polling.h"
#include "runtime/strands/strands.h"

namespace spawnsan {

Bounds Bounds::soFar() {
  constexpr std::uint64_t kSparePolls = 1 << 10;
  constexpr std::uint64_t kSpareSteps = 1 << 22;
  const std::uint64_t longest =
      std::max(strands::pollCounts.longestFruitless, strands::currentFiber().fruitless);
  return {(2 * longest) + kSparePolls, (8 * strands::pollCounts.total) + kSpareSteps};
}

void Bounds::raiseTo(const Bounds &other) {
  mostPolls = std::max(mostPolls, other.mostPolls);
  mostSteps = std::max(mostSteps, other.mostSteps);
}

RaceDigest digestOf(const Finding &finding) {
  return strands::mix(std::hash<std::string>()(report::raceId(finding.race)),
                      std::bit_cast<std::uintptr_t>(finding.excuse.rule));
}

std::string encode(const Finding &finding) {
  std::string bytes(bytesOf(finding.excuse));
  nlohmann::json::to_cbor(finding.race, bytes);
  return bytes;
}

Finding decodeFinding(std::string_view bytes) {
  Finding finding;
  readFrom(bytes, finding.excuse);
  nlohmann::json::from_cbor(bytes).get_to(finding.race);
  return finding;
}

} // namespace spawnsan

#include "detector/check/findings/coverage.h"

#include "runtime/abi/check.h"

#include <span>

namespace spawnsan {
namespace {

/// Never destroyed, since the report is made after static destructors have run.
std::vector<std::span<const SpawnEntry>> &tables() {
  static auto *const kTables = new std::vector<std::span<const SpawnEntry>>;
  return *kTables;
}

} // namespace

std::vector<report::SpawnSite> spawnSitesSoFar() {
  std::vector<report::SpawnSite> sites;
  for (const std::span<const SpawnEntry> table : tables())
    for (const SpawnEntry &site : table)
      sites.push_back({{site.file, site.directory, site.line, site.column}, site.ran});
  return sites;
}

} // namespace spawnsan

void __spawnsan_register_spawns(const spawnsan::SpawnEntry *sites, std::size_t count) noexcept {
  spawnsan::tables().emplace_back(sites, count);
}

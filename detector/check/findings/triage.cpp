#include "detector/check/findings/triage.h"

#include "detector/report/fingerprint.h"
#include "detector/report/race_id.h"

#include <algorithm>

namespace spawnsan {

const report::Rule *Triage::ruleFor(const Conflict &conflict) const {
  for (const Global &global : globals_)
    if (conflict.address - global.start < global.size) return global.rule;
  return nullptr;
}

const report::Rule *Triage::ruleFor(const report::Object &object, const Conflict &conflict) {
  const auto rule =
      std::ranges::find_if(rules_, [&](const report::Rule &each) { return each.matches(object); });
  if (rule == rules_.end()) return nullptr;
  globals_.push_back({conflict.address - object.offset, object.size, &*rule});
  return &*rule;
}

void Triage::judge(report::Race &race, const report::Rule *rule) {
  race.fingerprint = report::fingerprintOf(race);
  if (rule)
    race.suppression = {report::Suppressor::Rule, rule->text()};
  else if (report::isIgnoredByComment(report::locationOf(race.first)) ||
           report::isIgnoredByComment(report::locationOf(race.second)))
    race.suppression = {report::Suppressor::Comment};
  else
    report::claimEntry(baseline_, race);
}

} // namespace spawnsan

#include "detector/check/findings/triage.h"

#include "detector/report/fingerprint.h"
#include "runtime/platform/process_facts.h"

#include <algorithm>

namespace spawnsan {

Ruling Triage::judge(report::Race &race, Excuse excuse) {
  const platform::OwnReads ofSources;
  race.fingerprint = report::fingerprintOf(race);
  if (excuse.rule) {
    race.suppression = {report::Suppressor::Rule, excuse.rule->text()};
    return Ruling::SetAside;
  }
  const auto rule =
      std::ranges::find_if(rules_, [&](const report::Rule &each) { return each.matches(race.object); });
  if (rule != rules_.end()) {
    race.suppression = {report::Suppressor::Rule, rule->text()};
    return Ruling::Settled; // It excuses every other pair on these bytes too.
  }
  if (excuse.hasComment) {
    race.suppression = {report::Suppressor::Comment};
    return Ruling::SetAside;
  }
  // An entry of version 1 also stands for the pairs that its race hid from the run that wrote it.
  return claims_.claim(race) == report::Entry::Signature ? Ruling::SetAside : Ruling::Settled;
}

} // namespace spawnsan

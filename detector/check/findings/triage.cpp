#include "detector/check/findings/triage.h"

#include "detector/check/memory/stacks.h"
#include "detector/report/fingerprint.h"
#include "detector/report/race_id.h"

#include <algorithm>

namespace spawnsan {

const report::Rule *Triage::ruleFor(const HotState &state, const Conflict &conflict) {
  if (rules_.empty()) return nullptr;
  for (const Handle handle : {conflict.first, conflict.second})
    if (const report::Rule *rule = ruleForChain(state, handle)) return rule;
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

const report::Rule *Triage::ruleForChain(const HotState &state, Handle handle) {
  bool isTop = true; // An access inside a library also counts for the line that called it.
  for (; handle != kNobody; handle = state.recordFor(handle).caller) {
    for (const Location *at = state.siteFor(handle).location.get(); at; at = at->inlinedAt.get()) {
      const Matches &matches = matchesAt(*at);
      if (const report::Rule *rule = isTop ? matches.asTop : matches.asCaller) return rule;
      isTop &= matches.isLibrary;
    }
  }
  return nullptr;
}

const Triage::Matches &Triage::matchesAt(const Location &location) {
  const auto [entry, isNew] = matches_.try_emplace(&location);
  Matches &matches = entry->second;
  if (!isNew) return matches;
  const report::Frame frame = frameAt(location);
  matches.isLibrary = frame.library;
  for (const report::Rule &rule : rules_) {
    if (!rule.matches(frame)) continue;
    if (!matches.asTop) matches.asTop = &rule;
    if (!matches.asCaller && !rule.isTopOnly) matches.asCaller = &rule;
  }
  return matches;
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

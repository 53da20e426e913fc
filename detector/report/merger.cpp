#include "detector/report/merger.h"

#include <algorithm>

namespace spawnsan::report {
namespace {

void addDistinct(const std::vector<std::string> &texts, std::vector<std::string> &all) {
  for (const std::string &text : texts)
    if (std::ranges::find(all, text) == all.end()) all.push_back(text);
}

} // namespace

void Merger::add(Report part) {
  addDistinct(part.gaps, whole_.gaps);
  addDistinct(part.notes, whole_.notes);
  addDistinct(part.rules, whole_.rules);
  for (Race &race : part.races) add(std::move(race));
  for (Race &race : part.suppressed) add(std::move(race));
  for (const Doubt &doubt : part.doubts) {
    Doubt &merged = doubts_.try_emplace({raceKey(doubt.pair), doubt.obstacle}, doubt).first->second;
    merged.isSameWorker |= doubt.isSameWorker;
    merged.isHandedOver |= doubt.isHandedOver;
  }
  for (const SpawnSite &site : part.spawnSites)
    spawnSites_.try_emplace(acrossPrograms(site.position), site).first->second.ran |= site.ran;
}

void Merger::add(Race race) {
  std::vector<Race> &races = race.isSuppressed() ? whole_.suppressed : whole_.races;
  const auto [entry, isNew] =
      indices_.try_emplace({raceKey(race), race.suppression.by, race.suppression.rule}, races.size());
  if (isNew)
    races.push_back(std::move(race));
  else
    races[entry->second].count += race.count;
}

Report Merger::result() && {
  for (auto &[location, site] : spawnSites_) whole_.spawnSites.push_back(std::move(site));
  for (auto &[key, doubt] : doubts_) whole_.doubts.push_back(std::move(doubt));
  return std::move(whole_);
}

} // namespace spawnsan::report

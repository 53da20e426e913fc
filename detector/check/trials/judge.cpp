#include "detector/check/trials/judge.h"

#include "detector/check/trials/pair_sample.h"
#include "detector/check/trials/series.h"

#include <algorithm>

namespace spawnsan {

std::vector<Heading> Judge::sift(const std::vector<std::string> &messages) {
  std::vector<Heading> doubts;
  for (const std::string &message : messages) {
    std::string_view rest = message;
    const Heading heading = takeHeading(rest);
    if (heading.kind == Heading::Kind::Gap) {
      Mailbox::send(message);
    } else if (heading.kind == Heading::Kind::Verdict) {
      cases_.at(heading.key).isGroundless = true;
    } else if (heading.kind == Heading::Kind::Doubt) {
      // The checked run could not see this one.
      if (heading.race != 0 && cases_.try_emplace(heading.key, heading.race).second) Mailbox::send(message);
      order_.bounds.raiseTo(heading.bounds);
      doubts.push_back(heading);
    } else if (races_.insert(heading.race).second) {
      Mailbox::send(message);
      Finding finding = decodeFinding(rest);
      triage_.judge(finding.race, finding.excuse);
      order_.hasRace |= !finding.race.isSuppressed();
    }
  }
  return doubts;
}

bool Judge::search(bool keepsEveryAccess) {
  errand_ = {.keepsEveryAccess = keepsEveryAccess};
  for (const auto &[key, each] : cases_)
    if (each.pairs.empty() && !races_.contains(each.race)) errand_.sought.insert(key);
  if (errand_.sought.empty()) return false;
  if (copies_.spare().runCopy()) return true;
  const Answer answer = copies_.spare().takeAnswer();
  lastSearch_ = answer;
  for (const Heading &doubt : sift(answer.messages))
    if (const auto found = cases_.find(doubt.key); found != cases_.end())
      found->second.pairs.emplace_back(doubt.where, doubt.key.grounds);
  return false;
}

std::optional<Errand> Judge::locate() {
  if (!copies_.prepare()) Mailbox::leave(Outcome::NoCopy);
  if ((order_.mayHideOthers && search(/*keepsEveryAccess=*/true)) || search(/*keepsEveryAccess=*/false))
    return std::move(errand_);
  planTrials();
  return makeTrials(0);
}

/// Each doubt keeps its first pair. The doubts of a phase take turns at more, as far as those are short.
void Judge::dropSparePairs() {
  constexpr std::size_t kShared = 16;
  constexpr std::uint64_t kSpareLength = 1 << 17;
  std::size_t pairsLeft = cases_.size() + kShared;
  std::uint64_t lengthLeft = kSpareLength;
  std::map<const Case *, decltype(Case::pairs)> kept;
  for (std::size_t rank = 0; rank != PairSample::kMost; ++rank) {
    for (const auto &[key, each] : cases_) {
      if (rank >= each.pairs.size()) continue;
      if (const std::uint64_t length = each.pairs[rank].first.length; rank != 0) {
        if (pairsLeft == 0 || length > lengthLeft) continue;
        --pairsLeft;
        lengthLeft -= length;
      }
      kept[&each].push_back(each.pairs[rank]);
    }
  }
  for (auto &[key, each] : cases_) each.pairs = std::move(kept[&each]);
}

void Judge::planTrials() {
  dropSparePairs();
  // A search keeps other histories and clocks than the checked run did. It may meet the same two places only
  // through other callers, or on other grounds.
  std::map<RaceDigest, const Case *> located;
  for (const auto &[key, each] : cases_)
    if (!each.pairs.empty()) located.try_emplace(each.race, &each);
  for (auto &[key, each] : cases_) {
    if (each.pairs.empty() && located.contains(each.race)) each.pairs = located.at(each.race)->pairs;
    if (each.pairs.empty() && each.isGroundless && lastSearch_.isFinished()) {
      giveVerdict(key);
      continue;
    }
    if (each.pairs.empty())
      each.obstacle = lastSearch_.isFinished() ? Ending{Outcome::WentAstray} : lastSearch_;
    for (const auto &[where, grounds] : each.pairs) {
      std::vector<Series> trials = plansFor(where, grounds.isHandedOver);
      if (trials.empty()) continue;
      trials.front().first.isPatient = grounds.isHandedOver && each.pairsLeft == 0;
      pairs_.emplace(where.sharedForks, Pair{key, std::move(trials)});
      ++each.pairsLeft;
    }
    if (each.pairsLeft != 0) continue;
    each.obstacle = each.obstacle.value_or(Ending{Outcome::NoPlan});
    giveVerdict(key);
  }
  std::vector<Plan *> plans;
  for (auto &[forks, pair] : pairs_)
    for (Series &series : pair.trials) {
      plans.push_back(&series.first);
      for (Plan &plan : series.otherwise) plans.push_back(&plan);
    }
  shareHolds(plans);
}

bool Judge::start(const Plan &plan) {
  errand_ = {plan, order_.bounds};
  return copies_.hasRoom() && !copies_.has(plan) && copies_.start(plan);
}

/// Starts the next trials from this fork that no outcome but a race would spare.
bool Judge::runAhead() {
  bool isCopy = false;
  const auto endingOrStart = [&](const Plan &plan) -> const Ending * {
    if (const auto known = results_.find(plan); known != results_.end()) return &known->second.ending;
    const Ending *ending = copies_.peekAt(plan);
    if (!ending) isCopy = start(plan);
    return ending;
  };
  for (const auto &[forks, pair] : pairs_) {
    if (forks != pairs_.begin()->first || !copies_.hasRoom()) break;
    if (races_.contains(cases_.at(pair.key).race)) continue;
    for (const Series &series : pair.trials) {
      if (!series.isForWorkersData) follow(series, endingOrStart);
      if (isCopy) return true;
    }
  }
  return false;
}

const Judge::Result *Judge::attempt(const Plan &plan) {
  // Past this the verdict is known, and more trials would only lengthen the list.
  constexpr unsigned kMostAfterRace = 100;
  if (const auto known = results_.find(plan); known != results_.end()) return &known->second;
  if (order_.hasRace && ++trialsSinceRace_ > kMostAfterRace)
    return &(results_[plan] = {{Outcome::ReachedBound}});
  std::optional<Answer> given;
  while (!(given = copies_.takeAnswer(plan))) {
    if (start(plan) || runAhead()) return nullptr;
    copies_.await();
  }
  const Answer &answer = *given;
  Result &result = results_[plan] = {answer};
  // So would the next, if it spins on a plain flag.
  if (order_.hasRace && answer.outcome == Outcome::ReachedBound) trialsSinceRace_ = kMostAfterRace;
  for (const Heading &doubt : sift(answer.messages)) result.metOnTwoWorkers.insert(doubt.key.withNoGrounds());
  return &result;
}

bool Judge::tryPair(const Pair &pair) {
  Case &own = cases_.at(pair.key);
  bool haveMet = false;
  bool isCopy = false;
  const auto endingOf = [&](const Plan &plan) -> const Ending * {
    if (races_.contains(own.race)) return nullptr;
    const Result *result = attempt(plan);
    isCopy = !result;
    if (isCopy) return nullptr;
    if (!result->ending.isFinished()) own.obstacle = result->ending;
    haveMet |= result->metOnTwoWorkers.contains(pair.key.withNoGrounds());
    return &result->ending;
  };
  return std::ranges::any_of(pair.trials, [&](const Series &series) {
    if (!series.isForWorkersData || !haveMet) follow(series, endingOf);
    return isCopy;
  });
}

std::optional<Errand> Judge::makeTrials(std::uint64_t sharedForks) {
  for (; !pairs_.empty() && pairs_.begin()->first == sharedForks; pairs_.erase(pairs_.begin())) {
    const Pair &pair = pairs_.begin()->second;
    if (tryPair(pair)) return std::move(errand_);
    if (--cases_.at(pair.key).pairsLeft == 0) giveVerdict(pair.key);
  }
  copies_.abandonAll();
  if (pairs_.empty()) Mailbox::leave(Outcome::Finished);
  return std::nullopt;
}

void Judge::giveVerdict(const DoubtKey &key) {
  const std::optional<Ending> obstacle = cases_.at(key).obstacle;
  send({.kind = Heading::Kind::Verdict, .key = key, .ending = obstacle.value_or(Ending{Outcome::Finished})});
}

} // namespace spawnsan

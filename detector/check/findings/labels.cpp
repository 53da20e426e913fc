#include "detector/check/findings/labels.h"

#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"
#include "detector/process/loaded_files.h"
#include "detector/report/fingerprint.h"
#include "runtime/platform/process_facts.h"

#include <cstring>

namespace spawnsan {
namespace {

/// Where the program is, and where it was started.
std::vector<std::filesystem::path> originsOfProcess() {
  std::error_code unreadable;
  return {std::filesystem::read_symlink("/proc/self/exe", unreadable).parent_path(),
          std::filesystem::current_path(unreadable)};
}

report::LinkedNames linkedNamesAt(const Location &location) {
  const OwnWork scope;
  const char *name = location.function.get();
  // The symbol follows the name.
  return {demangle(name + std::strlen(name) + 1), fileAt(&location).path};
}

} // namespace

Labels::Labels(const Options &options, Detector &detector)
    : options_(options), detector_(detector), baselineLines_(report::lineSignaturesIn(options.baseline)),
      checkouts_(originsOfProcess()) {
  if (options.findsEveryPair || !options.rules.empty() || !baselineLines_.empty()) detector.watch();
}

/// An access inside a library also counts for the line that called it.
Labels::Chain Labels::Chain::calledBy(const Chain &outer) const {
  const report::Rule *outerRule = isLibrary ? outer.asTop : outer.asCaller;
  return {isLibrary && !outer.isLibrary ? outer.place : place, isLibrary && outer.isLibrary,
          asTop ? asTop : outerRule, asCaller ? asCaller : outer.asCaller};
}

const Labels::Chain &Labels::findChain(Handle handle) {
  if (std::exchange(collections_, detector_.collections()) != detector_.collections()) recent_.fill({});
  const HotState &state = detector_.state();
  Handle outer = handle;
  while (outer != kNobody && slotFor(outer).handle != outer) {
    const Chain &own = recentChainAt(*state.siteFor(outer).location.get());
    unknown_.emplace_back(outer, &own);
    // Only a rule looks past the first frame of the user's.
    outer = own.isLibrary || !options_.rules.empty() ? state.recordFor(outer).caller : kNobody;
  }
  Chain chain = outer != kNobody ? slotFor(outer).chain : Chain{&nowhere_};
  for (; !unknown_.empty(); unknown_.pop_back()) {
    const auto [at, own] = unknown_.back();
    chain = own->calledBy(chain);
    slotFor(at) = {at, chain};
  }
  return (slotFor(handle) = {handle, chain}).chain;
}

/// With the frames that it was inlined into.
const Labels::Chain &Labels::chainAt(const Location &location) {
  const auto [entry, isNew] = locations_.try_emplace(&location);
  auto &[place, chain] = entry->second;
  if (!isNew) return chain;
  const report::Frame frame = frameAt(location);
  place.location = &location;
  chain = {&place, frame.library};
  const report::LinkedNames names = options_.rules.empty() ? report::LinkedNames{} : linkedNamesAt(location);
  for (const report::Rule &rule : options_.rules) {
    if (!rule.matches(frame) && !rule.matches(names)) continue;
    if (!chain.asTop) chain.asTop = &rule;
    if (!chain.asCaller && !rule.isTopOnly) chain.asCaller = &rule;
  }
  if (const Location *outer = location.inlinedAt.get()) chain = chain.calledBy(chainAt(*outer));
  return chain;
}

void Labels::examine(Place &place) {
  const OwnWork scope;
  const platform::OwnReads ofSources;
  const report::Frame frame = place.location ? frameAt(*place.location) : report::Frame{};
  // The source comes first: ccache may reuse an object after only a comment has changed.
  place.hasComment = place.location && checkouts_.isIgnored(frame).value_or(place.location->isIgnored != 0);
  if (place.hasComment) detector_.watch();
  place.isWatched =
      options_.findsEveryPair || place.hasComment || baselineLines_.contains(report::lineSignatureOf(frame));
  const auto next = static_cast<Label>(1 + options_.rules.size() + labels_.size());
  place.label =
      labels_.try_emplace({report::acrossPrograms(frame.position), frame.function}, next).first->second;
}

Label Labels::labelOf(Handle access) {
  const Chain &chain = chainOf(access);
  return chain.asTop ? 1 + (chain.asTop - options_.rules.data()) : examined(*chain.place).label;
}

} // namespace spawnsan

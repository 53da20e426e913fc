#include "detector/check/findings/labels.h"

#include "detector/check/memory/stacks.h"
#include "detector/report/paths.h"

namespace spawnsan {
namespace {

constexpr unsigned kRecentBits = 10;

} // namespace

Labels::Labels(const Options &options, Detector &detector)
    : rules_(options.rules), detector_(detector), recent_(1U << kRecentBits) {
  if (!rules_.empty()) detector.watch();
}

/// An access inside a library also counts for the line that called it.
Labels::Chain Labels::Chain::calledBy(const Chain &outer) const {
  const report::Rule *outerRule = place ? outer.asCaller : outer.asTop;
  return {place ? place : outer.place, asTop ? asTop : outerRule, asCaller ? asCaller : outer.asCaller};
}

Labels::Recent &Labels::slotFor(Handle handle) {
  constexpr Handle kGoldenRatio = 0x9E3779B9;
  return recent_[(handle * kGoldenRatio) >> (32 - kRecentBits)];
}

const Labels::Chain &Labels::chainOf(Handle handle) {
  if (std::exchange(collections_, detector_.collections()) != detector_.collections())
    std::ranges::fill(recent_, Recent{});
  Recent &wanted = slotFor(handle);
  if (wanted.handle == handle) return wanted.chain;

  const HotState &state = detector_.state();
  for (; handle != kNobody && slotFor(handle).handle != handle; handle = state.recordFor(handle).caller)
    unknown_.push_back(handle);
  Chain chain = handle != kNobody ? slotFor(handle).chain : Chain{};
  wanted = {};
  for (; !unknown_.empty(); unknown_.pop_back()) {
    chain = chainAt(*state.siteFor(unknown_.back()).location.get()).calledBy(chain);
    slotFor(unknown_.back()) = {unknown_.back(), chain};
  }
  return wanted.chain;
}

/// With the frames that it was inlined into.
const Labels::Chain &Labels::chainAt(const Location &location) {
  if (const auto known = chains_.find(&location); known != chains_.end()) return known->second;
  const report::Frame frame = frameAt(location);
  Chain chain{frame.library ? nullptr : &location};
  for (const report::Rule &rule : rules_) {
    if (!rule.matches(frame)) continue;
    if (!chain.asTop) chain.asTop = &rule;
    if (!chain.asCaller && !rule.isTopOnly) chain.asCaller = &rule;
  }
  if (const Location *outer = location.inlinedAt.get()) chain = chain.calledBy(chainAt(*outer));
  return chains_[&location] = chain;
}

const Location *Labels::placeOf(Handle access) {
  const Location *place = chainOf(access).place;
  return place || access == kNobody ? place : detector_.state().siteFor(access).location.get();
}

Label Labels::labelOf(Handle access) {
  if (const report::Rule *rule = ruleFor(access)) return 1 + (rule - rules_.data());
  const Location *place = placeOf(access);
  Label &label = labels_[place];
  if (label != kNoLabel) return label;
  const report::Frame frame = place ? frameAt(*place) : report::Frame{};
  const report::Location where{pathOf(frame.position), frame.position.line, frame.position.column};
  const auto next = static_cast<Label>(1 + rules_.size() + labelsByText_.size());
  return label = labelsByText_.try_emplace({where, frame.function}, next).first->second;
}

} // namespace spawnsan

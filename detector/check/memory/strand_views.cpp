#include "detector/check/memory/strand_views.h"

#include "detector/check/checker.h"

/// This library's own `free`. The linker sends the plain name past it.
extern "C" void __real_free(void *block);

namespace spawnsan {

void *CheckedViewMemory::allocate(std::size_t alignment, std::size_t size) {
  return memalign(alignment, size);
}

/// Unchecked: the innermost activation may be the parent's, and its write would hide the children's accesses.
void CheckedViewMemory::deallocate(void *view) {
  Checker *checker = activeChecker;
  if (checker) checker->detector.disableChecking();
  __real_free(view);
  if (checker) checker->detector.enableChecking();
}

void CheckedViewMemory::reduce(__cilk_reduce_fn callback, void *left, Notes *leftNotes, void *right,
                               Notes rightNotes) {
  if (leftNotes) leftNotes->takeIn(rightNotes);
  rightNotes.reduce(callback, left, right);
}

/// Until a strand other than the leftmost needs a map, the bags alone say where the leftmost one ended.
bool StrandViews::isPastLeftmost() {
  if (any()) return true;
  const auto levels = detector_.bags().levels();
  const auto past = std::ranges::find_if(
      levels, [](const SpBags::Level &level) { return level.childRecord != level.firstRecord; });
  if (past == levels.end()) return false;
  waiting_.push_back({static_cast<std::size_t>(past - levels.begin()) + 1, std::exchange(running_, {})});
  return true;
}

std::size_t StrandViews::firstWaitingAt(std::size_t depth) const {
  std::size_t first = waiting_.size();
  while (first != 0 && waiting_[first - 1].depth >= depth) --first;
  return first;
}

/// Callbacks may spawn, which changes waiting_, so maps are moved out of it before they are merged.
std::vector<StrandViews::Map> StrandViews::take(std::size_t first, std::size_t count) {
  std::vector<Map> maps;
  maps.reserve(count);
  for (Waiting &child : std::span(waiting_).subspan(first, count)) maps.push_back(std::move(child.views));
  waiting_.erase(waiting_.begin() + first, waiting_.begin() + first + count);
  return maps;
}

void StrandViews::endChild() {
  if (running_.isEmpty()) return;
  const std::size_t depth = detector_.bags().depth();
  if (waiting_.size() >= kMaxWaiting && waiting_[waiting_.size() - kMaxWaiting].depth == depth)
    reduceEarly(depth);
  waiting_.push_back({depth, std::exchange(running_, {})});
}

/// The callbacks run as the end of the running child, which joins the P-bag of those whose views they touch.
/// A history that they overwrite thus stays parallel to the same strands.
void StrandViews::reduceEarly(std::size_t depth) {
  const std::size_t first = firstWaitingAt(depth);
  Map left = std::exchange(waiting_[first].views, {});
  reducingAt_.push_back(depth);
  for (Map &right : take(first + 1, kMaxWaiting / 2)) left.merge(right);
  reducingAt_.pop_back();
  waiting_[first].views = std::move(left);
}

bool StrandViews::isReducingAfter(Handle access) const {
  const SpBags &bags = detector_.bags();
  const SpBags::Level *level = bags.levelOf(access);
  return level && std::ranges::binary_search(reducingAt_, std::size_t(level - bags.levels().data() + 1));
}

void StrandViews::sync() {
  const std::size_t first = firstWaitingAt(detector_.bags().depth() + 1);
  if (first == waiting_.size()) return;
  std::vector<Map> maps = take(first, waiting_.size() - first);
  Map last = std::exchange(running_, std::move(maps.front()));
  for (Map &right : std::span(maps).subspan(1)) running_.merge(right);
  running_.merge(last);
  if (!any()) viewed_.clear();
}

void *StrandViews::viewOf(void *reducer, const Monoid &monoid, __spawnsan_view_use use) {
  if (!isPastLeftmost()) return reducer;
  Map::View *view = running_.findMade(reducer);
  if (!view) {
    if (running_.isHomeOf(reducer)) return reducer;
    viewed_.insert(addressOf(reducer));
    const void *storage = running_.viewOf(reducer, monoid);
    view = running_.findMade(reducer);
    view->notes = ScalarView(storage, monoid.size);
  }
  if (use == __SPAWNSAN_VIEW_COPY && othersHoldPartOf(reducer, view->notes)) view->notes.reportCopy();
  view->notes.noteUse(use);
  return view->storage;
}

bool StrandViews::othersHoldPartOf(void *reducer, const ScalarView &own) const {
  return std::ranges::any_of(waiting_, [&](const Waiting &earlier) {
    const void *view = earlier.views.find(reducer);
    return view && own.lacks(view);
  });
}

void StrandViews::begin(void *start, std::size_t size) {
  if (isPastLeftmost()) running_.begin(start, size);
}

bool StrandViews::end(void *start, std::size_t size) {
  bool wereAllReduced = true;
  if (!running_.isHomeOf(start)) {
    std::size_t home = waiting_.size() - 1;
    while (home != 0 && !waiting_[home].views.isHomeOf(start)) --home;
    for (std::size_t index = home; index < waiting_.size(); ++index) {
      Map views = std::exchange(waiting_[index].views, {});
      detector_.disableChecking();
      if (views.end(start, size)) wereAllReduced = false;
      detector_.enableChecking();
      waiting_[index].views = std::move(views);
    }
  }
  running_.end(start, size);
  viewed_.erase(viewed_.lower_bound(addressOf(start)), viewed_.lower_bound(addressOf(start) + size));
  return wereAllReduced;
}

/// Only this mode sees a free, so the running strand's own view is as late as any other.
bool StrandViews::endViewed(void *start, std::size_t size) {
  const auto reducer = viewed_.lower_bound(addressOf(start));
  if (reducer == viewed_.end() || *reducer - addressOf(start) >= size) return true;
  const bool hasOwnView = !running_.isHomeOf(start) && running_.end(start, size);
  return end(start, size) && !hasOwnView;
}

} // namespace spawnsan

// Remedies that order the two accesses.
#include "detector/report/edits.h"

#include <algorithm>
#include <set>

namespace spawnsan::report {
namespace {

using Kind = Statement::Kind;

/// A report has only the first occurrence of a pair, so the latest place that it allows may be too late.
constexpr std::size_t kMostPlacesInBlock = 4;

std::string spellingOf(const Interval &interval, const Statement &fork) {
  if (interval.wait == Interval::Wait::Barrier) return "#pragma omp barrier";
  if (interval.wait == Interval::Wait::Taskwait) return "#pragma omp taskwait";
  for (const std::string_view prefix : {"cilk_", "_Cilk_", ""})
    if (std::ranges::count(fork.tokens, std::string(prefix) + "spawn") != 0)
      return std::string(prefix) + "sync;";
  return "cilk_sync;";
}

bool isFunctionBody(const Nest &nest, std::size_t level) {
  return level != 0 && nest[level - 1]->kind == Kind::Plain &&
         std::ranges::count(nest[level - 1]->head(), "(") != 0;
}

class Placer {
public:
  Placer(Cause &cause, const Interval &interval, Outlines &outlines)
      : cause_(cause), interval_(interval), file_(outlines.of(interval.from)),
        from_(file_.nestAt(interval.from)) {}

  void suggest() {
    if (from_.empty()) return;
    if (interval_.to.line != Interval::kBeyond) suggestBefore(file_.nestAt(interval_.to));
    // At the end of the function, and then of each loop around the fork, from the outside inwards.
    std::size_t body = from_.size() - 1;
    while (body != 0 && !(from_[body]->kind == Kind::Block && isFunctionBody(from_, body))) --body;
    for (std::size_t level = std::max<std::size_t>(body, 1); level + 1 < from_.size(); ++level) {
      const bool childrenEscape = level == body && interval_.wait == Interval::Wait::Taskwait;
      if (from_[level]->kind != Kind::Block) continue;
      const std::vector<Statement> &statements = from_[level]->children;
      const bool leaves = isOneOf(statements.back().tokens[0], {"return", "continue", "break"});
      if (childrenEscape || (from_[level - 1]->kind == Kind::Loop && !from_[level - 1]->dealsWork()))
        suggestAt(level, statements.size() - (leaves ? 1 : 0));
    }
  }

private:
  void suggestBefore(const Nest &to) {
    const std::size_t common = std::ranges::mismatch(from_, to).in1 - from_.begin();
    if (common == 0 || common == from_.size() || from_[common - 1]->kind != Kind::Block) return;
    const std::vector<Statement> &statements = from_[common - 1]->children;
    const std::size_t earliest = from_[common] - statements.data() + 1;
    // The end of a local's lifetime is at the closing brace.
    const std::size_t latest = common < to.size() ? to[common] - statements.data() : statements.size();
    for (std::size_t index = latest; index >= earliest; --index)
      if (index == earliest || latest - index < kMostPlacesInBlock) suggestAt(common - 1, index);
  }

  /// Before that statement of the block, or after the last.
  void suggestAt(std::size_t level, std::size_t index) {
    const Statement &block = *from_[level];
    const bool isBarrier = interval_.wait == Interval::Wait::Barrier;
    const auto excludesBarrier = [](const Statement *outer) {
      return outer->dealsWork() ||
             pragmaHas(outer->tokens[0], {"single", "master", "masked", "critical", "task"});
    };
    if (isBarrier && std::ranges::any_of(std::span(from_).first(level), excludesBarrier)) return;
    const std::string_view next =
        index < block.children.size() ? block.children[index].tokens[0] : block.tokens.back();
    if (!taken_.insert(next.data()).second) return;
    const std::string wait = spellingOf(interval_, *from_.back());
    Edit edit = linesBefore(file_, next, {wait}, from_[level + 1]->tokens[0]);
    cause_.remedies.push_back({"add '" + wait + "' before this line", {std::move(edit)}});
  }

  Cause &cause_;
  const Interval &interval_;
  const Outline &file_;
  Nest from_;
  std::set<const char *> taken_;
};

} // namespace

void suggestWaiting(Cause &cause, const Interval &interval, Outlines &outlines) {
  Placer(cause, interval, outlines).suggest();
}

void suggestDroppingNowait(Cause &cause, Outlines &outlines) {
  const Race &race = cause.clearest();
  std::vector<Edit> edits;
  for (const Access *access : {&race.first, &race.second}) {
    for (const Frame &frame : framesInside(race, *access)) {
      if (frame.library) continue;
      for (const Statement *statement : outlines.nestAt(frame.position)) {
        const std::vector<std::string_view> words = wordsOf(statement->tokens[0]);
        const auto nowait = std::ranges::find(words, "nowait");
        if (nowait == words.end() || nowait == words.begin()) continue;
        const std::string_view before = nowait[-1] == "," ? nowait[-2] : nowait[-1];
        edits.push_back(replacing(outlines.of(frame.position), {before.end(), nowait->end()}, ""));
      }
    }
  }
  std::ranges::sort(edits, isBefore, &Edit::start);
  for (std::size_t index = 0; index < edits.size(); ++index)
    if (index == 0 || isBefore(edits[index - 1].start, edits[index].start))
      cause.remedies.push_back({"remove 'nowait'", {edits[index]}});
}

} // namespace spawnsan::report

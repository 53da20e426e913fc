#include "tests/oracle/strand_program.h"

#include "tests/oracle/strand_dag.h"

#include <algorithm>
#include <array>
#include <optional>
#include <random>
#include <set>
#include <sstream>
#include <utility>

namespace spawnsan::oracle {
namespace {

constexpr unsigned kVariables = 12;

class Generator {
public:
  Generator(const StrandRecipe &recipe, std::uint64_t seed) : recipe_(recipe), random_(seed) {}

  StrandProgram run() {
    emit({StrandOp::Call});
    for (const std::size_t length = 20 + below(220); program_.size() < length;) step();
    finish();
    for (std::size_t index = 0; index < program_.size(); ++index) {
      if (program_[index].isAccess() && isOvertaken(index)) warnOfOvertaking(program_[index].strand);
      program_[index].isJoinedLast = isJoinedLast(index);
    }
    return std::move(program_);
  }

private:
  struct Living {
    std::optional<std::size_t> parent; ///< Unless it has gone on.
    std::vector<std::size_t> nest;     ///< Its Calls and Opens that are not over.
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool chance(unsigned percent) { return below(100) < percent; }
  template <class Range> auto pick(const Range &range) {
    return *std::next(range.begin(), below(range.size()));
  }
  Living &running() { return living_.at(running_); }

  std::size_t emit(StrandEvent event) {
    event.strand = running_;
    event.collects = event.op != StrandOp::Resume && chance(2);
    dag_.add(event);
    program_.push_back(event);
    return program_.size() - 1;
  }

  void step() {
    if (chance(recipe_.tokenShare)) return useToken();
    const std::size_t choice = below(100);
    if (choice < 45) return access();
    if (choice < 49) return running().nest.push_back(emit({StrandOp::Call}));
    if (choice < 56) return leaveInnermost();
    if (choice < 70) return fork();
    if (choice < 87) return end(/*mayHaveSibling=*/true);
    if (choice < 93) return follow(StrandOp::Join, usually(running_));
    resume();
  }

  /// Some variables are rare, and so are writes, or else nearly all would race.
  void access() {
    if (dag_.isInDoubt(running_)) return;
    emit({.op = chance(18) ? StrandOp::Write : StrandOp::Read,
          .variable = static_cast<unsigned>(std::min(below(kVariables), below(kVariables))),
          .isLocked = chance(recipe_.lockShare)});
  }

  void leaveInnermost() {
    if (running().nest.empty()) return;
    const std::size_t innermost = running().nest.back();
    running().nest.pop_back();
    emit({.op = program_[innermost].op == StrandOp::Open ? StrandOp::Sync : StrandOp::Return,
          .token = innermost});
  }

  void fork() {
    StrandEvent event{.op = StrandOp::Fork, .migrates = chance(50)};
    if (chance(recipe_.spawnShare)) {
      std::vector<std::size_t> &nest = running().nest;
      if (nest.empty() || program_[nest.back()].op != StrandOp::Open || chance(15))
        nest.push_back(emit({StrandOp::Open}));
      event.start = Start::Spawn;
      event.token = nest.back();
    } else if (chance(recipe_.asideShare)) {
      event.start = Start::Aside;
    } else if (chance(40)) {
      event.start = Start::Piece;
    }
    const std::size_t child = emit(event);
    living_[child].parent = std::exchange(running_, child);
  }

  void end(bool mayHaveSibling) {
    if (running_ == 0) return;
    while (!running().nest.empty()) leaveInnermost();
    const StrandEvent fork = program_[running_];
    if (filled_.contains(running_) && !chance(recipe_.strayShare)) follow(StrandOp::Join, running_);
    const std::size_t group = fork.start == Start::Spawn ? fork.token : usually(fork.strand);
    if (fork.start != Start::Spawn) filled_[group] = true;
    if (mayHaveSibling && fork.start == Start::Piece && chance(60)) {
      emit({.op = StrandOp::Next, .token = group});
      return;
    }
    emit({.op = StrandOp::End, .token = group});
    const std::optional<std::size_t> parent = living_.extract(running_).mapped().parent;
    if (parent)
      running_ = *parent;
    else
      resume();
  }

  void resume() {
    std::set<std::size_t> able;
    for (const auto &[strand, state] : living_)
      if (strand != running_) able.insert(strand);
    for (const auto &[strand, state] : living_)
      if (state.parent && program_[strand].start != Start::Aside) able.erase(*state.parent);
    if (able.empty()) return;
    running_ = pick(able);
    for (auto &[strand, state] : living_)
      if (state.parent == running_) state.parent.reset();
    emit({StrandOp::Resume});
  }

  std::size_t anyToken() {
    return !filled_.empty() && chance(75) ? pick(filled_).first : pick(living_).first;
  }
  std::size_t usually(std::size_t token) { return chance(recipe_.strayShare) ? anyToken() : token; }

  void follow(StrandOp op, std::size_t token) {
    if (dag_.wouldBeInDoubt(running_, token) && chance(90)) return;
    emit({.op = op, .token = token});
    if (op == StrandOp::Join)
      filled_.erase(token);
    else
      filled_.try_emplace(token, false);
  }

  void useToken() {
    const std::size_t token = anyToken();
    const std::size_t choice = below(100);
    if (choice < 40) {
      const std::size_t target = chance(50) ? token : program_.size();
      emit({.op = StrandOp::Release, .token = target});
      filled_.try_emplace(target, false);
    } else if (choice < 80) {
      follow(StrandOp::Acquire, token);
    } else if (const std::size_t into = anyToken(); choice < 92 && into != token) {
      emit({.op = StrandOp::Pour, .token = token, .into = into});
      filled_[into] |= filled_[token];
      filled_.erase(token);
    } else if (filled_.contains(token) && !filled_[token]) {
      emit({.op = StrandOp::Drop, .token = token});
      filled_.erase(token);
    }
  }

  void finish() {
    while (living_.size() > 1) running_ == 0 ? resume() : end(/*mayHaveSibling=*/false);
    while (!running().nest.empty()) leaveInnermost();
    while (!filled_.empty()) {
      const auto [token, mustBeJoined] = pick(filled_);
      emit({.op = mustBeJoined ? StrandOp::Join : StrandOp::Drop, .token = token});
      filled_.erase(token);
      if (chance(50)) access();
    }
    emit({StrandOp::Join});
    for (unsigned variable = 0; variable < kVariables; ++variable)
      emit({.op = StrandOp::Write, .variable = variable});
  }

  /// Whether a later access to its variable follows an earlier, parallel one, and not this one.
  [[nodiscard]] bool isOvertaken(std::size_t access) const {
    const auto isAlike = [&](std::size_t other) {
      return program_[other].isAccess() && program_[other].variable == program_[access].variable;
    };
    StrandDag::EventSet parallel;
    for (std::size_t earlier = 0; earlier < access; ++earlier)
      parallel[earlier] = isAlike(earlier) && !dag_.before(access)[earlier];
    for (std::size_t later = access + 1; later < program_.size(); ++later)
      if (isAlike(later) && !dag_.before(later)[access] && (dag_.before(later) & parallel).any()) return true;
    return false;
  }

  /// In any of the ways that a front end has. Only a strand that is resumed can overtake the root.
  void warnOfOvertaking(std::size_t strand) {
    if (strand == 0) return;
    if (program_[strand].strand != 0 && chance(20)) strand = program_[strand].strand;
    StrandEvent &fork = program_[strand];
    (fork.start == Start::Spawn || chance(10) ? fork.allowsOvertaking : fork.mayBeOvertaken) = true;
  }

  [[nodiscard]] bool isJoinedLast(std::size_t token) const {
    StrandDag::EventSet accesses;
    for (std::size_t index = 0; index < program_.size(); ++index) {
      const StrandEvent &event = program_[index];
      accesses[index] = event.isAccess();
      if (event.token != token) continue;
      const bool follows =
          event.op == StrandOp::Join || event.op == StrandOp::Acquire || event.op == StrandOp::Sync;
      if (event.op == StrandOp::Pour || (follows && (accesses & ~dag_.before(index)).any())) return false;
    }
    return true;
  }

  const StrandRecipe &recipe_;
  std::mt19937_64 random_;
  StrandProgram program_;
  StrandDag dag_;
  std::map<std::size_t, Living> living_{{0, {}}};
  std::map<std::size_t, bool> filled_; ///< The tokens in use, and whether a strand ended in each.
  std::size_t running_ = 0;
};

} // namespace

const std::vector<StrandRecipe> &strandRecipes() {
  // clang-format off
  static const std::vector<StrandRecipe> kRecipes{
    {.name = "Nested", .programs = 200},
    {.name = "AnyOrder", .programs = 500, .strayShare = 40},
    {.name = "Tokens", .programs = 500, .strayShare = 10, .tokenShare = 20},
    {.name = "Fibers", .programs = 400, .strayShare = 20, .tokenShare = 10, .asideShare = 50},
    {.name = "Promotion", .programs = 500, .strayShare = 10, .tokenShare = 3, .asideShare = 20, .spawnShare = 75},
    {.name = "Everything", .programs = 600, .strayShare = 25, .tokenShare = 10, .asideShare = 15, .spawnShare = 30,
     .lockShare = 40},
  };
  // clang-format on
  return kRecipes;
}

StrandProgram generate(const StrandRecipe &recipe, std::uint64_t seed) {
  return Generator(recipe, seed).run();
}

std::string listing(const StrandProgram &program) {
  std::ostringstream out;
  constexpr std::array kOps{"read", "write",   "call",    "return", "fork",   "end",  "next", "join",
                            "pour", "release", "acquire", "drop",   "resume", "open", "sync"};
  constexpr std::array kStarts{"call", "piece", "aside", "spawn"};
  for (std::size_t index = 0; index < program.size(); ++index) {
    const StrandEvent &event = program[index];
    out << index << "\tstrand " << event.strand << ": " << kOps.at(static_cast<std::size_t>(event.op));
    if (event.isAccess()) out << " v" << event.variable << (event.isLocked ? " locked" : "");
    if (event.op == StrandOp::Fork)
      out << ' ' << kStarts.at(static_cast<std::size_t>(event.start))
          << (event.mayBeOvertaken ? " mayBeOvertaken" : "")
          << (event.allowsOvertaking ? " allowOvertaking" : "");
    if (event.op >= StrandOp::End && event.op <= StrandOp::Drop)
      out << " t" << event.token << (program[event.token].isJoinedLast ? " isJoinedLast" : "");
    if (event.op == StrandOp::Pour) out << " into t" << event.into;
    out << (event.collects ? " (collects)\n" : "\n");
  }
  return out.str();
}

} // namespace spawnsan::oracle

#include "detector/check/memory/allocator.h"
#include "detector/witness/runs.h"

#include <charconv>
#include <cstring>
#include <map>
#include <utility>

namespace spawnsan::witness {
namespace {

/// A strand that finds an atomic variable unchanged this often is taken to be waiting for the held one.
constexpr unsigned kMostSpins = 100'000;

template <class Number> std::string numberAt(const void *address) {
  Number number{};
  std::memcpy(&number, address, sizeof number);
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number).ptr};
}

std::string valueOf(const Step &step) {
  if (step.type == ValueType::Floating)
    return step.size == sizeof(float) ? numberAt<float>(step.address) : numberAt<double>(step.address);
  switch (step.type == ValueType::Integer ? step.size : 0) {
  case 1:
    return numberAt<std::int8_t>(step.address);
  case 2:
    return numberAt<std::int16_t>(step.address);
  case 4:
    return numberAt<std::int32_t>(step.address);
  case 8:
    return numberAt<std::int64_t>(step.address);
  default:
    return {};
  }
}

report::SourcePosition positionOf(const Location &location) {
  const SourceFile *file = location.file.get();
  if (!file) return {};
  return {file->name.get(), file->directory.get(), location.line, location.column};
}

class OrderedRun final : public Run {
public:
  explicit OrderedRun(Plan plan) : plan_(std::move(plan)) {}

  void enter(const char *function) override {
    for (const StepName &name : plan_.order)
      if (name.function == function && trace().enteredFunctions.insert(function).second) saveTrace();
  }

  void step(const Step &step) override {
    const auto named =
        std::ranges::find_if(plan_.order, [&](const StepName &name) { return step.isNamed(name); });
    if (named != plan_.order.end()) {
      betweenSteps();
      return takeInTurn(step, named - plan_.order.begin());
    }
    if (!begun_ || !std::exchange(begun_->sharesInstruction, step.sharesInstruction)) betweenSteps();
    if (!held_.empty() && isAtomic(step.kind) && isSpinning(step)) {
      isAbandoned_ = true;
      letEarlierStrandsRun();
    }
  }

private:
  void takeInTurn(const Step &step, std::size_t turn) {
    if (done_ < turn && !isAbandoned_) hold(step, turn);
    if (isAbandoned_) return;
    if (turn == 0 && plan_.firstOnlyArrives) {
      ++done_;
      return letEarlierStrandsRun();
    }
    for (const auto &[othersTurn, other] : held_)
      if (step.conflictsWith(other)) overtake(step, other);
    trace().steps.push_back({plan_.order[turn], positionOf(*step.usersLocation), {}});
    saveTrace();
    // Reading it may crash, as the step itself then would.
    if (onlyReads(step.kind)) trace().steps.back().value = valueOf(step);
    begun_ = step;
  }

  void hold(const Step &step, std::size_t turn) {
    held_.emplace(turn, step);
    trace().isHolding = true;
    saveTrace();
    if (!yield([this, turn] { return done_ == turn || isAbandoned_; })) isAbandoned_ = true;
    held_.erase(turn);
    trace().isHolding = !held_.empty();
    saveTrace();
  }

  void overtake(const Step &step, const Step &held) {
    const bool isCertain = step.kind != StepKind::Call && held.kind != StepKind::Call;
    trace().reordering = std::max(trace().reordering, isCertain ? Reordering::Certain : Reordering::Possible);
    // From here on, the memory could have been given to another object.
    if (step.kind == StepKind::Free) std::memset(step.address, kDeadByte, step.size);
    __spawnsan_spoil_freed_blocks(step.kind == StepKind::Free || step.kind == StepKind::Call);
    __spawnsan_witness_overtake();
  }

  void betweenSteps() override {
    if (!begun_) return;
    __spawnsan_spoil_freed_blocks(false);
    if (!onlyReads(begun_->kind)) trace().steps.back().value = valueOf(*begun_);
    saveTrace();
    begun_.reset();
    ++done_;
    letEarlierStrandsRun();
  }

  void letEarlierStrandsRun() {
    if (isEarlierStrandReady()) yield();
  }

  bool unblock() override { return !std::exchange(isAbandoned_, true); }

  bool isSpinning(const Step &step) {
    std::pair<const void *, std::string> seen(step.address, {static_cast<char *>(step.address), step.size});
    spins_ = seen == lastAtomic_ ? spins_ + 1 : 0;
    lastAtomic_ = std::move(seen);
    return spins_ >= kMostSpins;
  }

  Plan plan_;
  std::size_t done_ = 0;
  std::optional<Step> begun_;        ///< The step whose turn it is, until the strand's next hook.
  std::map<std::size_t, Step> held_; ///< By turn.
  bool isAbandoned_ = false;         ///< The order cannot be kept, so nothing waits for it.
  std::pair<const void *, std::string> lastAtomic_;
  unsigned spins_ = 0;
};

} // namespace

std::unique_ptr<Run> makeOrderedRun(const Plan &plan) { return std::make_unique<OrderedRun>(plan); }

} // namespace spawnsan::witness

[[gnu::noinline]] void __spawnsan_witness_overtake() noexcept { asm volatile(""); }

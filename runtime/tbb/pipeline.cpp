// parallel_pipeline. Each item is a task that passes through all filters.
#include "runtime/include/spawnsan/tbb/hooks.h"
#include "runtime/platform/libc.h"
#include "runtime/strands/fiber.h"
#include "runtime/tbb/arenas.h"
#include "runtime/tbb/tasks.h"

#include <deque>

namespace spawnsan::tbb {
namespace {

using __spawnsan_model::Order;
using __spawnsan_model::RunFilter;
using strands::LockKind;

struct Filter {
  Order order;
  std::size_t passed = 0;
  Token last{}; ///< What the last item had done when it left, if they come in order.
  bool isBusy = false;
  char lock = 0;
};

/// Not inlined, since the address of a thread-local variable may be kept from before a move.
[[gnu::noinline]] void goOnElsewhere(Running carried) {
  carried.slot = (carried.slot + 1) % slotsOf(carried.arena);
  running = carried;
}

/// An item that finds a serial filter busy is left there, for whichever thread comes out of it.
void park() {
  const Running carried = running;
  const strands::Worker *before = strands::currentFiber().worker;
  strands::reach(strands::Step::Park, nullptr);
  if (strands::currentFiber().worker != before) goOnElsewhere(carried);
}

class Pipeline {
public:
  Pipeline(RunFilter *runFilter, void *model, std::span<const Order> orders, std::size_t mostItems)
      : runFilter_(runFilter), model_(model), mostItems_(mostItems) {
    for (const Order order : orders) {
      // Any other first filter leaves the order to the schedule.
      const bool isFixed = order == Order::InOrder && orders.front() == Order::InOrder;
      if (isFixed) lastInOrder_ = filters_.size();
      filters_.push_back({isFixed || order == Order::Parallel ? order : Order::OneAtATime});
    }
  }

  void run(void *context) {
    Group group;
    if (mostItems_ == 1 || !prepareToStart(group, Joining::AsPipeline)) return runInSeries(context);
    for (Filter &filter : filters_) strands::host::beginObject({&filter.lock, 1});
    for (std::size_t number = 0;; ++number) {
      await([&] {
        return isOver_ || (number - finished_ < mostItems_ &&
                           (filters_.front().order == Order::Parallel || filters_.front().passed == number));
      });
      if (isOver_) break;
      std::pair item(this, number);
      const auto body = [](void *given) {
        const auto [own, which] = *static_cast<decltype(item) *>(given);
        own->carry(which);
      };
      startTask(group, {body, &item, context}, Joining::AsPipeline);
    }
    awaitTasks(group);
    filters_.clear();
    predecessors_.clear();
    joinTasks(group);
  }

private:
  void runInSeries(void *context) {
    const RunningScope scope(running);
    running.context = context;
    for (void *item = nullptr;; item = nullptr)
      for (std::size_t index = 0; index < filters_.size(); ++index)
        if (!apply(index, item)) return;
  }

  bool apply(std::size_t index, void *&item) {
    running.hasInputEnded = false;
    return runFilter_(model_, index, &item);
  }

  void await(auto isOver) {
    const RunningScope scope(running);
    strands::waitUntil({.key = this, .what = "another item of its pipeline"}, isOver);
  }

  static void follow(Token &token) {
    strands::join(token);
    strands::goOn();
  }

  void carry(std::size_t number) {
    // An item starts only when there is room, and so after the one that many before it has passed every
    // filter that keeps the order.
    if (lastInOrder_ != 0 && number >= mostItems_) {
      follow(predecessors_.front());
      predecessors_.pop_front();
    }
    void *item = nullptr;
    bool isAlive = true;
    for (std::size_t index = 0; index < filters_.size(); ++index) {
      if (index != 0 && filters_[index].order != Order::Parallel) park();
      enter(filters_[index], number);
      isAlive = isAlive && apply(index, item);
      isOver_ |= !isAlive;
      if (index == lastInOrder_ && index != 0) strands::release(predecessors_.emplace_back());
      leave(filters_[index]);
    }
    ++finished_;
    strands::wake(this);
  }

  void enter(Filter &filter, std::size_t number) {
    if (filter.order == Order::InOrder) {
      await([&] { return filter.passed == number; });
      follow(filter.last);
    } else if (filter.order == Order::OneAtATime) {
      strands::reach(strands::Step::Take, &filter.lock);
      await([&] { return !std::exchange(filter.isBusy, true); });
      strands::host::locked(&filter.lock, LockKind::Named);
    }
  }

  void leave(Filter &filter) {
    if (filter.order == Order::InOrder) {
      strands::release(filter.last);
    } else if (filter.order == Order::OneAtATime) {
      strands::reach(strands::Step::Give, &filter.lock);
      strands::host::unlocked(&filter.lock, LockKind::Named, /*isTiedToThread=*/false);
      filter.isBusy = false;
    }
    ++filter.passed;
    strands::wake(this);
  }

  RunFilter *runFilter_;
  void *model_;
  std::size_t mostItems_;
  std::vector<Filter> filters_;
  std::size_t lastInOrder_ = 0;
  std::deque<Token> predecessors_; ///< What the latest items had done when they left that filter.
  std::size_t finished_ = 0;
  bool isOver_ = false;
};

} // namespace
} // namespace spawnsan::tbb

using namespace spawnsan::tbb;

void __tbb_model_pipeline(RunFilter *run, void *pipeline, const Order *orders, std::size_t filters,
                          std::size_t mostItems, void *context) {
  Pipeline(run, pipeline, {orders, filters}, mostItems).run(context);
}

bool __tbb_model_has_input_ended() noexcept { return running.hasInputEnded; }

SPAWNSAN_EXPORT void __tbb_model_end_input() { running.hasInputEnded = true; }

// task_group. A deferred task is left to the library's scheduler, which makes the run incomplete.
#pragma once

#include <memory>
#include <spawnsan/tbb/tasks.h>
#include <type_traits>

namespace tbb {
namespace detail {
namespace d1 {

class task_group : public __real_task_group {
public:
  task_group() = default;
  task_group(task_group_context &given) : __real_task_group(given) {}

  template <class Function> void run(Function &&function) {
    if (!admitsTask()) return;
    using Own = const typename std::decay<Function>::type;
    Own *own = new Own(std::forward<Function>(function));
    tasks_.run([own] { (*std::unique_ptr<Own>(own))(); });
  }
  void run(d2::task_handle &&handle) { __real_task_group::run(std::move(handle)); }

  template <class Function> d2::task_handle defer(Function &&function) {
    const model::Unchecked scope;
    hasDeferred_ = true;
    return __real_task_group::defer(std::forward<Function>(function));
  }

  task_group_status wait() {
    struct Reset {
      task_group &group;
      ~Reset() {
        group.hasTasks_ = false;
        group.context().reset();
      }
    } reset = {*this};
    tasks_.wait();
    if (hasDeferred_) return __real_task_group::wait();
    return context().is_group_execution_cancelled() ? canceled : complete;
  }

  template <class Function> task_group_status run_and_wait(const Function &function) {
    run([&function] { function(); });
    return wait();
  }
  task_group_status run_and_wait(d2::task_handle &&handle) {
    run(std::move(handle));
    return wait();
  }

private:
  /// A cancellation after the first task may be that task's, and so too late for those that are parallel to
  /// it.
  bool admitsTask() {
    const model::Unchecked scope;
    return hasTasks_ = hasTasks_ || !context().is_group_execution_cancelled();
  }

  model::Tasks tasks_{context(), false};
  bool hasTasks_ = false;
  bool hasDeferred_ = false;
};

} // namespace d1
} // namespace detail

inline namespace v1 {
using detail::d1::task_group;
}
} // namespace tbb

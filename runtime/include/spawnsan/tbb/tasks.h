// What the models of oneTBB's algorithms are made of. runtime/tbb runs the tasks.
#pragma once

#include <cilk/cilksan.h>
#include <exception>
#include <utility>

#pragma GCC visibility push(default)
extern "C" {
void __tbb_model_run(void *group, void (*body)(void *), void *argument, void *context, bool isJoinedAtOnce);
void __tbb_model_wait(void *group);
}
#pragma GCC visibility pop

namespace tbb {
namespace detail {
namespace model {

/// For the model's own bookkeeping, which the library would synchronise.
struct Unchecked {
  Unchecked() { __cilksan_disable_checking(); }
  Unchecked(const Unchecked &) = delete;
  ~Unchecked() { __cilksan_enable_checking(); }
};

/// Every task runs, even after another has thrown or cancelled, since it could have started before that.
class Tasks {
public:
  Tasks(d1::task_group_context &context, bool isJoinedAtOnce)
      : context_(context), isJoinedAtOnce_(isJoinedAtOnce) {}
  Tasks(const Tasks &) = delete;
  ~Tasks() { __tbb_model_wait(group_); }

  /// The task has a copy of `function`. Whatever else it needs must last until the wait.
  template <class Function> void run(Function function) {
    struct Start {
      Tasks *tasks;
      Function *function;
    } start = {this, &function};
    const auto body = [](void *given) {
      __cilksan_disable_checking();
      Tasks *tasks = static_cast<Start *>(given)->tasks;
      Function own(std::move(*static_cast<Start *>(given)->function));
      __cilksan_enable_checking();
      tasks->call(own);
    };
    __tbb_model_run(group_, body, &start, &context_, isJoinedAtOnce_);
  }

  void wait() {
    __tbb_model_wait(group_);
    if (!failure_) return;
    const std::exception_ptr failure = failure_;
    failure_ = nullptr;
    std::rethrow_exception(failure);
  }

private:
  template <class Function> void call(Function &function) {
#ifdef __cpp_exceptions
    try {
      function();
    } catch (...) {
      const Unchecked scope;
      if (!failure_) failure_ = std::current_exception();
      context_.cancel_group_execution();
    }
#else
    function();
#endif
  }

  void *group_[4] = {};
  d1::task_group_context &context_;
  bool isJoinedAtOnce_;
  std::exception_ptr failure_;
};

} // namespace model
} // namespace detail
} // namespace tbb

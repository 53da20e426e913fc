// parallel_invoke. Its last argument may be a context.
#pragma once

#include <initializer_list>
#include <spawnsan/tbb/tasks.h>

namespace tbb {
namespace detail {
namespace model {

inline d1::task_group_context *contextIn(d1::task_group_context &given, d1::task_group_context *) {
  return &given;
}
template <class Function> d1::task_group_context *contextIn(const Function &, d1::task_group_context *other) {
  return other;
}

inline void invoke(Tasks &, d1::task_group_context &) {}
template <class Function> void invoke(Tasks &tasks, const Function &function) {
  tasks.run([&function] { function(); });
}

} // namespace model

namespace d1 {

template <class... Arguments> void parallel_invoke(Arguments &&...arguments) {
  task_group_context own;
  task_group_context *context = &own;
  (void)std::initializer_list<bool>{(context = model::contextIn(arguments, context), true)...};
  if (context->is_group_execution_cancelled()) return;
  model::Tasks tasks(*context, true);
  (void)std::initializer_list<bool>{(model::invoke(tasks, arguments), true)...};
  tasks.wait();
}

} // namespace d1
} // namespace detail

inline namespace v1 {
using detail::d1::parallel_invoke;
}
} // namespace tbb

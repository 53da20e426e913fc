// Comes before oneTBB's own declarations. Sends checked code's questions about the running task to SpawnSan.
#pragma once

#include <cstdint>

namespace tbb {
namespace detail {
namespace d1 {
class delegate_base;
class task_arena_base;
class task_group_context;
struct execution_data;
} // namespace d1

namespace r1 {
#pragma GCC visibility push(default)
d1::task_group_context *current_context() __asm__("__tbb_model_context");
unsigned short execution_slot(const d1::execution_data *) __asm__("__tbb_model_slot");
int max_concurrency(const d1::task_arena_base *) __asm__("__tbb_model_concurrency");
void isolate_within_arena(d1::delegate_base &, std::intptr_t) __asm__("__tbb_model_isolate");
#pragma GCC visibility pop
} // namespace r1
} // namespace detail
} // namespace tbb

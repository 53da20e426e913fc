// What this runtime provides in place of libomp. The passes rename the calls to these functions, so libraries
// that were built without SpawnSan keep the real ones, and the optimiser assumes nothing about them.
#pragma once

#include <cstdint>
#include <string_view>

namespace spawnsan::openmp {

/// `__kmpc_barrier` becomes `__spawnsan_kmpc_barrier`, and `omp_in_final` `__spawnsan_omp_in_final`.
inline constexpr std::string_view kEntryPoints =
    "kmpc_global_thread_num kmpc_fork_call kmpc_push_num_threads kmpc_push_proc_bind "
    "kmpc_serialized_parallel "
    "kmpc_end_serialized_parallel kmpc_barrier kmpc_cancel_barrier kmpc_cancel kmpc_cancellationpoint "
    "kmpc_fork_teams kmpc_push_num_teams kmpc_set_thread_limit "
    "kmpc_for_static_init_4 kmpc_for_static_init_4u kmpc_for_static_init_8 kmpc_for_static_init_8u "
    "kmpc_for_static_fini kmpc_dispatch_init_4 kmpc_dispatch_init_4u kmpc_dispatch_init_8 "
    "kmpc_dispatch_init_8u "
    "kmpc_dispatch_next_4 kmpc_dispatch_next_4u kmpc_dispatch_next_8 kmpc_dispatch_next_8u "
    "kmpc_dispatch_fini_4 "
    "kmpc_dispatch_fini_4u kmpc_dispatch_fini_8 kmpc_dispatch_fini_8u kmpc_dispatch_deinit kmpc_ordered "
    "kmpc_end_ordered kmpc_doacross_init kmpc_doacross_wait kmpc_doacross_post kmpc_doacross_fini "
    "kmpc_single kmpc_end_single kmpc_copyprivate kmpc_master kmpc_end_master kmpc_masked kmpc_end_masked "
    "kmpc_reduce kmpc_end_reduce kmpc_reduce_nowait kmpc_end_reduce_nowait "
    "kmpc_critical kmpc_critical_with_hint kmpc_end_critical kmpc_flush "
    "kmpc_omp_task_alloc kmpc_omp_target_task_alloc kmpc_omp_task kmpc_omp_task_with_deps "
    "kmpc_omp_task_begin_if0 kmpc_omp_task_complete_if0 kmpc_omp_taskwait kmpc_omp_taskwait_deps_51 "
    "kmpc_omp_taskyield kmpc_omp_reg_task_with_affinity kmpc_taskgroup kmpc_end_taskgroup kmpc_taskloop "
    "kmpc_taskred_init kmpc_taskred_modifier_init kmpc_task_reduction_modifier_fini "
    "kmpc_task_reduction_get_th_data kmpc_task_allow_completion_event omp_fulfill_event "
    "kmpc_alloc kmpc_aligned_alloc kmpc_free omp_alloc omp_aligned_alloc omp_calloc omp_aligned_calloc "
    "omp_realloc omp_free omp_init_allocator omp_destroy_allocator "
    "omp_target_alloc omp_target_free omp_target_is_present "
    "omp_init_lock omp_init_lock_with_hint omp_destroy_lock omp_set_lock omp_test_lock omp_unset_lock "
    "omp_init_nest_lock omp_init_nest_lock_with_hint omp_destroy_nest_lock omp_set_nest_lock "
    "omp_test_nest_lock "
    "omp_unset_nest_lock omp_get_thread_num omp_get_ancestor_thread_num omp_get_num_threads "
    "omp_get_team_size "
    "omp_get_max_threads omp_set_num_threads omp_get_num_procs omp_get_thread_limit omp_in_parallel "
    "omp_get_level omp_get_active_level omp_get_max_active_levels omp_set_max_active_levels omp_get_nested "
    "omp_set_nested omp_get_dynamic omp_set_dynamic omp_get_schedule omp_set_schedule omp_in_final "
    "omp_in_explicit_task omp_get_team_num omp_get_num_teams omp_get_max_teams omp_set_num_teams "
    "omp_get_teams_thread_limit omp_set_teams_thread_limit";

// What the passes add to the flags of `__kmpc_omp_task_alloc`.
/// Its creator will wait for its children before it ends.
inline constexpr std::int32_t kAwaitedFlag = 1 << 30;
/// It will be joined before its creator releases a lock.
inline constexpr std::int32_t kSharesLocksFlag = 1 << 29;
/// Its body may wait for something other than its own children.
inline constexpr std::int32_t kMayWaitFlag = 1 << 28;

} // namespace spawnsan::openmp

# All but the choice of a schedule, so that other modes can drive the same continuations.
add_library(spawnsan_scheduler OBJECT
  deque.cpp entry_points.cpp fiber.cpp frame_memory.cpp overflow.cpp settings.cpp stack.cpp statistics.cpp
  strand.cpp worker.cpp)
target_compile_options(spawnsan_scheduler PUBLIC -fno-plt)

add_library(spawnsan_parallel SHARED
  chosen_schedule.cpp cilk_api.cpp forced_steals.cpp locks.cpp reducers.cpp work_stealing.cpp
  ../support/tsan_stubs.cpp)
target_link_libraries(spawnsan_parallel PRIVATE spawnsan_scheduler)
target_link_options(spawnsan_parallel PRIVATE
  LINKER:-z,defs,-z,nodelete LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/platform/exports.map)
set_target_properties(spawnsan_parallel PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${SPAWNSAN_LIBRARY_DIR})

# What both a profiled program and the spawnsan command use. It must not depend on LLVM.
add_library(spawnsan_span STATIC csv.cpp meter.cpp path_log.cpp profile.cpp record.cpp strand_timer.cpp
  strand_meter.cpp trail.cpp)
target_link_libraries(spawnsan_span PUBLIC spawnsan_core spawnsan_report PRIVATE nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS report/*.cpp)
add_library(spawnsan_span_report STATIC ${sources})
target_link_libraries(spawnsan_span_report PUBLIC spawnsan_span PRIVATE nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS hooks/*.cpp)
set(support ${PROJECT_SOURCE_DIR}/runtime/support)
add_library(spawnsan_profile SHARED ${sources}
  ../process/own_memory.cpp ${support}/serial_locks.cpp ${support}/serial_reducers.cpp ${support}/tsan_stubs.cpp
  ${support}/workers.cpp)
target_compile_definitions(spawnsan_profile PRIVATE WORKER_COUNT=2 __cilkscale__)
target_compile_options(spawnsan_profile PRIVATE -fno-plt)
target_link_libraries(spawnsan_profile PRIVATE spawnsan_channel spawnsan_strands spawnsan_span)
# A private C++ library, as in check mode: the profiler must neither run nor count the program's own code.
target_link_options(spawnsan_profile PRIVATE
  -static-libstdc++ LINKER:--exclude-libs,ALL LINKER:-z,now,-z,defs,-z,nodelete
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/platform/exports.map
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free)
set_target_properties(spawnsan_profile PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${SPAWNSAN_LIBRARY_DIR})

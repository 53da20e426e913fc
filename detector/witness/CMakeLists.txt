add_library(spawnsan_schedule_file STATIC schedule_file.cpp)
target_link_libraries(spawnsan_schedule_file PUBLIC spawnsan_report PRIVATE nlohmann_json::nlohmann_json)

add_library(spawnsan_witness SHARED
  clocks.cpp hooks.cpp ordered_run.cpp random_run.cpp run.cpp searching_run.cpp task.cpp)
target_link_libraries(spawnsan_witness PRIVATE spawnsan_channel spawnsan_scheduler spawnsan_schedule_file spawnsan_check)
# A private C++ library, so that a program's instrumented operator new never runs inside a hook.
target_link_options(spawnsan_witness PRIVATE
  -static-libstdc++ LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions LINKER:-z,now,-z,defs,-z,nodelete
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/platform/exports.map)
set_target_properties(spawnsan_witness PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${SPAWNSAN_LIBRARY_DIR} BUILD_RPATH_USE_ORIGIN ON)

add_library(spawnsan_clocks MODULE clocks.cpp preloaded_clocks.cpp)
target_link_options(spawnsan_clocks PRIVATE LINKER:--as-needed)
set_target_properties(spawnsan_clocks PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${SPAWNSAN_LIBRARY_DIR})

find_package(CLI11 2.1 REQUIRED)

# check/, fix/, profile/ and schedules/ each hold a family of subcommands. running/ builds and runs programs for them all.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(spawnsan ${sources})
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS "SPAWNSAN_VERSION=\"${PROJECT_VERSION}\";LLVM_VERSION=\"${LLVM_PACKAGE_VERSION}\"")
target_link_libraries(spawnsan PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json spawnsan_channel spawnsan_report
  spawnsan_schedule_file spawnsan_span_report)
add_dependencies(spawnsan spawnsan-cc)

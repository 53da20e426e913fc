find_package(GTest REQUIRED)
include(GoogleTest)

add_custom_target(unit_tests)

# Every source in the directory goes into one GoogleTest program.
function(add_unit_tests directory)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(${directory}_tests ${sources})
  target_link_libraries(${directory}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  # Optimising a test takes longer than running it.
  target_compile_options(${directory}_tests PRIVATE -O0)
  set_target_properties(${directory}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  gtest_discover_tests(${directory}_tests TEST_PREFIX ${directory}/ DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 300 LABELS unit)
  add_dependencies(unit_tests ${directory}_tests)
endfunction()

add_unit_tests(core spawnsan_core)
target_sources(core_tests PRIVATE oracle/player.cpp)
add_unit_tests(oracle spawnsan_core spawnsan_span)
target_compile_options(oracle_tests PRIVATE -O1) # This one runs for long enough.
add_unit_tests(channel spawnsan_channel)
foreach(part inbox scratch_directory shared_log)
  target_sources(channel_tests PRIVATE ${PROJECT_SOURCE_DIR}/detector/cli/running/${part}.cpp)
endforeach()
add_unit_tests(span spawnsan_span_report)
add_unit_tests(report spawnsan_report nlohmann_json::nlohmann_json)
target_precompile_headers(report_tests PRIVATE <gmock/gmock.h> <filesystem> <fstream>)
add_unit_tests(torus torus_elision torus_host)

find_program(LIT NAMES lit.py lit PATHS ${LLVM_INSTALL_PREFIX}/build/utils/lit ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# Every other directory is a lit suite.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(suite IN LISTS suites)
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS ${suite}/*.c ${suite}/*.cpp ${suite}/*.cilk ${suite}/*.ll ${suite}/*.test)
  if(tests AND NOT TARGET ${suite}_tests)
    add_test(NAME ${suite} COMMAND Python3::Interpreter ${LIT} -sv --no-progress-bar ${CMAKE_CURRENT_BINARY_DIR}/${suite})
    # lit uses every core itself.
    set_tests_properties(${suite} PROPERTIES RUN_SERIAL ON TIMEOUT 900)
  endif()
endforeach()

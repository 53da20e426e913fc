file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*)
foreach(header ${headers})
  configure_file(${header} ${SPAWNSAN_LIBRARY_DIR}/${header} COPYONLY)
endforeach()

# Linked into programs of every mode. C programs use only the members that need no C++ library.
add_library(spawnsan_support STATIC
  support/cilk5_options.cpp support/cilk5_procedures.cpp support/cilk5_timers.cpp support/exceptions.cpp
  support/pedigrees.cpp support/trip_count.cpp)
# Apart, since it prints from any program that links it.
add_library(spawnsan_benchmark STATIC support/benchmark.cpp)
target_compile_options(spawnsan_benchmark PRIVATE -fno-exceptions)
set_source_files_properties(support/cilk5_options.cpp support/cilk5_procedures.cpp support/pedigrees.cpp
  PROPERTIES COMPILE_OPTIONS -fno-exceptions SKIP_PRECOMPILE_HEADERS ON)
set_target_properties(spawnsan_support spawnsan_benchmark PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${SPAWNSAN_LIBRARY_DIR})

add_library(spawnsan_serial SHARED support/serial_locks.cpp support/serial_reducers.cpp support/tsan_stubs.cpp
  support/workers.cpp)
target_compile_definitions(spawnsan_serial PRIVATE WORKER_COUNT=1)
target_link_options(spawnsan_serial PRIVATE LINKER:--as-needed)
set_target_properties(spawnsan_serial PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${SPAWNSAN_LIBRARY_DIR})

add_subdirectory(strands)
add_subdirectory(scheduler)

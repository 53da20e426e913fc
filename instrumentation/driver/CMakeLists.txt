add_library(spawnsan_driver STATIC
  clang_command.cpp flags.cpp foreign_flags.cpp link_map.cpp mode.cpp queries.cpp request.cpp response_files.cpp run_clang.cpp)
target_include_directories(spawnsan_driver SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# Static archives, of which only Clang's option table is used: loading libLLVM.so would slow every compilation.
# They are named by path, because LLVM's CMake targets would also require zstd, zlib and Z3.
foreach(archive $<IF:$<VERSION_LESS:${SPAWNSAN_LLVM},22>,clangDriver,clangOptions> LLVMOption LLVMSupport LLVMDemangle)
  target_link_libraries(spawnsan_driver PRIVATE ${LLVM_LIBRARY_DIR}/lib${archive}.a)
endforeach()
target_link_options(spawnsan_driver INTERFACE LINKER:--as-needed LINKER:--gc-sections)

function(add_driver name clang mode)
  add_executable(${name} main.cpp)
  target_compile_definitions(${name} PRIVATE
    DRIVER_NAME="${name}" CLANG_PATH="${LLVM_TOOLS_BINARY_DIR}/${clang}" DEFAULT_MODE="${mode}")
  target_link_libraries(${name} PRIVATE spawnsan_driver)
endfunction()
add_driver(spawnsan-cc clang check)
add_driver(spawnsan-c++ clang++ check)
add_driver(spawnsan-opencilk clang parallel)
add_driver(spawnsan-opencilk++ clang++ parallel)

# For Makefiles that look for "clang" in CC.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK spawnsan-cc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/spawnsan-clang SYMBOLIC)
file(CREATE_LINK spawnsan-c++ ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/spawnsan-clang++ SYMBOLIC)
# CMake takes "spawnsan-" for a toolchain's prefix, and wants these for link-time optimisation.
foreach(tool llvm-ar llvm-ranlib)
  file(CREATE_LINK ${LLVM_TOOLS_BINARY_DIR}/${tool} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/spawnsan-${tool} SYMBOLIC)
endforeach()

add_library(spawnsan_loader MODULE plugin_loader.cpp)
target_include_directories(spawnsan_loader SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_target_properties(spawnsan_loader PROPERTIES
  PREFIX "" OUTPUT_NAME SpawnSan LIBRARY_OUTPUT_DIRECTORY ${SPAWNSAN_LIBRARY_DIR})
add_dependencies(spawnsan_plugin spawnsan_loader)

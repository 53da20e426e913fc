# Linked into the runtime of each mode that follows a run, which defines what host.h declares.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(spawnsan_openmp OBJECT ${sources})
target_compile_options(spawnsan_openmp PRIVATE -ftls-model=initial-exec)
target_precompile_headers(spawnsan_openmp PRIVATE <algorithm> <deque> <functional> <map> <memory> <unordered_map>)
# For LLVM's names of the schedules. Nothing of LLVM is linked.
target_include_directories(spawnsan_openmp SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(spawnsan_openmp PRIVATE LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1)

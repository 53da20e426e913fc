# The scheduler and its front ends. Linked into the runtime of each mode that follows a run, which defines what
# host.h declares.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../openmp/*.cpp ../threads/*.cpp ../tbb/*.cpp)
add_library(spawnsan_strands OBJECT ${sources} ../platform/context.cpp ../platform/process_facts.cpp)
target_compile_options(spawnsan_strands PRIVATE -ftls-model=initial-exec -fno-plt)
# For LLVM's names of OpenMP's schedules. Nothing of LLVM is linked.
target_include_directories(spawnsan_strands SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(spawnsan_strands PRIVATE LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1)
# The runtime's own calls of these must not count as the program's: see threads/own_calls.cpp.
target_link_options(spawnsan_strands INTERFACE
  LINKER:--wrap=pthread_once,--wrap=pthread_mutex_lock,--wrap=pthread_mutex_unlock,--wrap=syscall
  LINKER:--wrap=sched_yield,--wrap=nanosleep,--wrap=clock_gettime
  LINKER:--wrap=read,--wrap=recvmsg,--wrap=write,--wrap=writev,--wrap=poll,--wrap=waitpid)

// Connects the OpenMP runtime to the profiler.
#include "runtime/openmp/host.h"

#include "detector/report/exit_status.h"
#include "detector/span/hooks/profiler.h"
#include "runtime/abi/profile.h"

#include <cstdio>
#include <malloc.h>
#include <unistd.h>

/// The one that the program calls: see own_memory.cpp.
extern "C" void __real_free(void *block);

namespace spawnsan::openmp::host {

using span::activeProfiler;

namespace {

constinit span::Profiler *handedOver = nullptr;
constinit span::Tally handedOverTally{};

} // namespace

TaskEvents *events() { return activeProfiler ? activeProfiler->taskEvents() : nullptr; }

void handOver() {
  handedOver = std::exchange(activeProfiler, nullptr);
  handedOverTally = std::exchange(__spawnsan_tally, {});
}

void takeOver() {
  activeProfiler = handedOver;
  __spawnsan_tally = handedOverTally;
  if (activeProfiler) activeProfiler->moveTo(__spawnsan_tally);
}

void *allocate(std::size_t size, std::size_t alignment) { return memalign(alignment, size); }
void deallocate(void *block) { __real_free(block); }

void note(const char *what) {
  if (activeProfiler) activeProfiler->note("", what);
}

void cannotModel(const char *what) {
  if (activeProfiler) activeProfiler->note("the span leaves out the order imposed by ", what);
}

void stop(const char *what) {
  std::fflush(nullptr);
  std::fprintf(stderr, "SpawnSan had to stop: it cannot run %s\n",
               activeProfiler ? activeProfiler->here(what).c_str() : what);
  _exit(kExitIncomplete);
}

// These bear on races alone.
void enterParallelCode() {}
void passOutermostBarrier() {}
void leaveParallelCode() {}
std::span<const char> machineStack() { return {}; }
void beginObject(std::span<const char> /*bytes*/) {}
void endObject(std::span<const char> /*bytes*/) {}
void acquire(const void * /*lock*/) {}
void release(const void * /*lock*/) {}
void noteNumberRead() {}
void cannotCheck(const char * /*what*/) {}
void doubtOrder(const char * /*what*/) {}

} // namespace spawnsan::openmp::host

void __spawnsan_profile_construct(spawnsan::span::Counter *construct) noexcept {
  if (spawnsan::span::activeProfiler) spawnsan::span::activeProfiler->announce(*construct);
}

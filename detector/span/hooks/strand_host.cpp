// Connects the scheduler of strands to the profiler.
#include "runtime/strands/host.h"

#include "detector/report/exit_status.h"
#include "detector/span/hooks/profiler.h"
#include "runtime/abi/profile.h"

#include <cstdio>
#include <malloc.h>
#include <unistd.h>

/// The one that the program calls: see own_memory.cpp.
extern "C" void __real_free(void *block);

namespace spawnsan::strands::host {

using span::activeProfiler;

namespace {

constinit span::Profiler *handedOver = nullptr;
constinit span::Tally handedOverTally{};

} // namespace

Events *events() { return activeProfiler ? activeProfiler->strandEvents() : nullptr; }
bool isFollowed() { return activeProfiler != nullptr; }
bool isInParallelCode() { return activeProfiler->isAmongStrands(); }

void leaveWorker() {
  handedOver = std::exchange(activeProfiler, nullptr);
  handedOverTally = std::exchange(__spawnsan_tally, {});
}

void enterWorker() {
  activeProfiler = handedOver;
  __spawnsan_tally = handedOverTally;
  if (activeProfiler) activeProfiler->moveTo(__spawnsan_tally);
}

bool followsThread(const void *routine) { return activeProfiler->isInMeasuredFile(routine); }

void *allocate(std::size_t size, std::size_t alignment) { return memalign(alignment, size); }
void deallocate(void *block) { __real_free(block); }

void note(const char *what) {
  if (activeProfiler) activeProfiler->note("", what);
}

std::string place() { return activeProfiler ? activeProfiler->place() : "an unknown place"; }

void cannotRun(const char *what) { stop(std::string("it cannot run ") + what + ", at " + place()); }

void stop(const std::string &reason) {
  std::fflush(nullptr);
  std::fprintf(stderr, "SpawnSan had to stop: %s\n", reason.c_str());
  _exit(kExitIncomplete);
}

// A profile does not tell polls apart, so a strand that polls gives way now and then for as long as it does.
std::uintptr_t site() { return 0; }
bool spinsForGood() { return false; }

// These bear on races alone.
void borrowed(unsigned /*worker*/) {}
void prepareToFork(const void * /*frame*/) {}
void beginObject(std::span<const char> /*bytes*/) {}
void endObject(std::span<const char> /*bytes*/) {}
void locked(const volatile void * /*lock*/, LockKind /*kind*/) {}
void unlocked(const volatile void * /*lock*/, LockKind /*kind*/, bool /*isTiedToThread*/) {}
void released(const volatile void * /*object*/) {}
void acquired(const volatile void * /*object*/) {}
void fenced() {}
void cannotCheck(const char * /*what*/) {}

} // namespace spawnsan::strands::host

void __spawnsan_profile_construct(spawnsan::span::Counter *construct) noexcept {
  if (spawnsan::span::activeProfiler) spawnsan::span::activeProfiler->announce(*construct);
}

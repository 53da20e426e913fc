// Connects the OpenMP runtime to the checker.
#include "runtime/openmp/host.h"

#include "detector/check/bystander.h"
#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"
#include "detector/check/process.h"
#include "detector/core/order/task_graph.h"

#include <malloc.h>

/// The one that the program calls: see own_memory.cpp.
extern "C" void __real_free(void *block);

namespace spawnsan::openmp::host {
namespace {

/// A forked process replaces its log.
class CurrentLog final : public Findings {
  Ruling race(const Conflict &conflict) override { return activeChecker->log->race(conflict); }
  void exempt(const Conflict &conflict) override { activeChecker->log->exempt(conflict); }
  void cannotVouch(std::string_view reason) override { activeChecker->log->cannotVouch(reason); }
  Label labelOf(Handle access) override { return activeChecker->log->labelOf(access); }
  bool isWatched(Handle access) override { return activeChecker->log->isWatched(access); }
};

struct State {
  explicit State(Checker &checker) : graph(checker.detector, log) {}

  CurrentLog log;
  TaskGraph graph;
  bool isMuted = false;
  const Location *numberRead = nullptr;
  std::set<std::pair<const char *, const Location *>> said;
};

/// Made on first use, so that other programs pay nothing.
State &state() {
  static auto *const kState = new State(*activeChecker);
  return *kState;
}

constinit Checker *handedOver = nullptr;
/// This thread's, while another runs.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::vector<DynamicLocal> *ownDynamicLocals =
    nullptr;

const Location *currentPlace() {
  return userLocationOf(activeChecker->detector.state(), activeChecker->caller());
}

std::string here(const char *what) { return what + (", at " + describePlace(currentPlace())); }

bool isNews(const char *what) { return activeChecker && state().said.emplace(what, currentPlace()).second; }

void noteAssumptions(Reporter &reporter) {
  const Assumptions assumptions = state().graph.takeAssumptions();
  if (assumptions.numberedSlots && state().said.emplace(nullptr, state().numberRead).second)
    reporter.note("OpenMP iterations and tasks that could see the same thread number were taken to be in "
                  "series; it is read at " +
                  describePlace(state().numberRead));
  if (assumptions.ownBlocks)
    reporter.note(
        "heap blocks that an OpenMP thread allocated inside a region were taken to be private to its "
        "own iterations");
}

} // namespace

TaskEvents *events() {
  if (!activeChecker) return nullptr;
  TaskGraph &graph = state().graph;
  if (!graph.isInsideSpawn()) return &graph;
  activeChecker->giveUp(
      here("an OpenMP construct in a team that has Cilk children or simd lanes outstanding") +
      "; nothing after that was checked");
  return nullptr;
}

void handOver() {
  handedOver = activeChecker;
  if (!handedOver) return;
  if (!ownDynamicLocals) ownDynamicLocals = new std::vector<DynamicLocal>;
  ownDynamicLocals->swap(handedOver->objects.dynamicLocals());
  // A signal handler that runs on this thread meanwhile must leave the detector alone.
  activeChecker = nullptr;
  becomeBystander();
}

void takeOver() {
  if (!handedOver) {
    becomeBystander();
    return;
  }
  handedOver->objects.dynamicLocals().clear();
  if (ownDynamicLocals) ownDynamicLocals->swap(handedOver->objects.dynamicLocals());
  __spawnsan_state = &handedOver->detector.state().header;
  activeChecker = handedOver;
}

void enterParallelCode() {
  handedOver = activeChecker;
  if (activeChecker && !activeChecker->reporter->hasSpawned()) activeChecker->reporter->spawned();
}

void passOutermostBarrier() {
  Checker *checker = activeChecker;
  if (!checker) return;
  if (std::exchange(state().isMuted, false)) checker->detector.enableChecking();
  checker->log->doubt.clear();
}

void leaveParallelCode() {
  Checker *checker = activeChecker;
  if (!checker) return;
  if (checker->detector.isIdle()) checker->quarantine.releaseAll();
  noteAssumptions(*checker->reporter);
}

std::span<const char> machineStack() { return spawnsan::machineStack(); }

void beginObject(std::span<const char> bytes) {
  if (Checker *checker = activeChecker) checker->detector.birth(addressOf(bytes.data()), bytes.size());
}

void endObject(std::span<const char> bytes) {
  if (Checker *checker = activeChecker)
    checker->detector.write(addressOf(bytes.data()), bytes.size(), checker->caller());
}

void *allocate(std::size_t size, std::size_t alignment) { return memalign(alignment, size); }
void deallocate(void *block) { __real_free(block); }

void acquire(const void *lock) {
  if (Checker *checker = activeChecker)
    checker->detector.acquire(checker->detector.lockAt(addressOf(lock)), /*shared=*/false);
}

void release(const void *lock) {
  if (Checker *checker = activeChecker) checker->detector.release(checker->detector.lockAt(addressOf(lock)));
}

void note(const char *what) {
  if (isNews(what)) activeChecker->reporter->note(here(what));
}

void noteNumberRead() {
  if (activeChecker) state().numberRead = currentPlace();
}

void cannotCheck(const char *what) {
  if (isNews(what)) activeChecker->reporter->cannotVouch("SpawnSan cannot check " + here(what));
}

void cannotModel(const char *what) {
  cannotCheck(what);
  if (activeChecker && state().graph.hasTeam() && !std::exchange(state().isMuted, true))
    activeChecker->detector.disableChecking();
}

void doubtOrder(const char *what) {
  if (activeChecker && activeChecker->log->doubt.empty()) activeChecker->log->doubt = here(what);
}

void stop(const char *what) {
  stopProcess(std::string("it cannot run ") + (activeChecker ? here(what) : what));
}

} // namespace spawnsan::openmp::host

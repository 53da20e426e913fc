// A program built in witness mode has the detector's library behind this one. Without a plan, that does all
// the work and nothing is stolen. With one, it stands by.
#include "detector/report/terminal.h"
#include "detector/witness/clocks.h"
#include "detector/witness/runs.h"
#include "detector/witness/schedule_file.h"
#include "runtime/abi/check.h"
#include "runtime/platform/libc.h"
#include "runtime/scheduler/failure.h"
#include "runtime/scheduler/schedule.h"
#include "runtime/scheduler/worker.h"

#include <cstring>
#include <utility>

using namespace spawnsan;
using namespace spawnsan::witness;
using scheduler::Worker;

namespace {

/// A read that overtakes a local's first write must find the same in every run, and nothing plausible.
constexpr int kUnsetByte = 0xAA;

/// Only the first thread follows the plan. Never destroyed, since destructors may spawn.
[[gnu::tls_model("initial-exec")]] constinit thread_local Run *run = nullptr;

class PlannedSchedule final : public scheduler::Schedule {
public:
  void pushed(Worker & /*worker*/) override {}

  scheduler::Strand next(Worker & /*worker*/) override {
    // Nothing reads the shadow call stack now, but it must not grow with each switch.
    __spawnsan_state->top = shadowStackBottom;
    return run->resumeNext();
  }

  [[nodiscard]] unsigned workerCount() const override { return 2; }
  [[nodiscard]] std::uint64_t grainSize(std::uint64_t /*iterations*/) const override { return 1; }

  FrameWord *shadowStackBottom = nullptr;
};

constinit PlannedSchedule plannedSchedule;

std::unique_ptr<Run> runFor(const Plan &plan) {
  if (plan.seed) return makeRandomRun(*plan.seed);
  if (!plan.wanted.empty()) return makeSearchingRun(plan.wanted.front(), plan.wanted.back());
  return plan.order.empty() ? std::make_unique<Run>() : makeOrderedRun(plan);
}

std::optional<Plan> findPlan(channel::Outbox *outbox) {
  try {
    if (outbox) return decodePlan(outbox->settings());
    const char *path = std::getenv(kPlanVariable);
    if (!path || *path == '\0') return std::nullopt;
    return readSchedule(path).plan;
  } catch (const std::runtime_error &error) {
    scheduler::fail(report::printable(error.what()));
  }
}

[[gnu::constructor]] void followPlan() {
  const int savedErrno = errno;
  channel::Outbox *outbox = channel::Outbox::connect(channel::kTraces);
  const std::optional<Plan> plan = findPlan(outbox);
  if (!plan) return;
  __spawnsan_stand_by();
  plannedSchedule.shadowStackBottom = __spawnsan_state->top;
  Worker &worker = Worker::attach(0);
  // The exceptions that matter are those of the program's C++ library, and not of this one's private copy.
  if (void *globals = dlsym(RTLD_DEFAULT, "__cxa_get_globals"))
    worker.deque.exceptions = reinterpret_cast<scheduler::ExceptionState *(*)()>(globals)();
  if (plan->skewsClocks) skewClocks();
  run = runFor(*plan).release();
  if (outbox) run->reportTo(*outbox);
  errno = savedErrno;
}

[[gnu::destructor]] void finishPlan() {
  if (run) run->exit();
}

bool isUsers(const Location &location) { return location.file.get() && location.file.get()->isLibrary == 0; }

} // namespace

scheduler::Schedule &scheduler::schedule() { return plannedSchedule; }

void __spawnsan_witness_step(const Location *location, StepKind kind, void *address, std::size_t size,
                             ValueType type, int sharesInstruction) noexcept {
  if (!run || run->task()->depthInReducers != 0) return;
  if (kind == StepKind::Free && size == 0) size = malloc_usable_size(address);
  if (kind == StepKind::Call)
    __spawnsan_witness_call(location);
  else if (size == 0)
    return;
  Task &task = *run->task();
  const Location *users = isUsers(*location) || !task.usersCall ? location : task.usersCall;
  run->step({run->task(), location, users, kind, task.count(users->function.get(), kind), address, size, type,
             sharesInstruction != 0});
}

void __spawnsan_witness_birth(void *address, std::size_t size) noexcept {
  if (!run) return;
  std::memset(address, kUnsetByte, size);
  run->birth(address, size);
}

const Location *__spawnsan_witness_enter(const Location *function) noexcept {
  if (!run) return nullptr;
  run->enter(function->function.get());
  return run->task()->usersCall;
}

void __spawnsan_witness_call(const Location *call) noexcept {
  if (run && isUsers(*call)) run->task()->usersCall = call;
}

void __spawnsan_witness_leave(const Location *entered) noexcept {
  if (run) run->task()->usersCall = entered;
}

void __spawnsan_witness_child_begin(const RegionPair *region) noexcept {
  if (run) run->beginChild(region);
}

void __spawnsan_witness_child_end() noexcept {
  if (run) run->endChild();
}

void __spawnsan_witness_before_sync() noexcept {
  if (!run) return;
  run->endStrand();
  ++run->task()->depthInReducers;
}

void __spawnsan_witness_after_sync(RegionPair *region) noexcept {
  if (region->scheduled.exception)
    region->checked.exception = std::exchange(region->scheduled.exception, nullptr);
  if (!run) return;
  --run->task()->depthInReducers;
  run->task()->sync(region);
}

void __spawnsan_witness_lock(const void *lock, int isShared, int waits) noexcept {
  if (run) run->lock(lock, isShared != 0, waits != 0);
}

void __spawnsan_witness_unlock(const void *lock, int applies) noexcept {
  if (run && applies != 0) run->unlock(lock);
}

void __spawnsan_witness_use_thread() noexcept {
  if (run) run->useThread();
}

void *__spawnsan_reducer_view(void *reducer, std::size_t size, std::size_t alignment,
                              __cilk_identity_fn identity, __cilk_reduce_fn reduce, int use) noexcept {
  if (!run) return SPAWNSAN_REAL(__spawnsan_reducer_view)(reducer, size, alignment, identity, reduce, use);
  ++run->task()->depthInReducers;
  void *view = Worker::current().fiber->views.viewOf(reducer, {size, alignment, identity, reduce});
  --run->task()->depthInReducers;
  return view;
}

void __spawnsan_reducers_begin(void *start, std::size_t size) noexcept {
  if (!run) return SPAWNSAN_REAL(__spawnsan_reducers_begin)(start, size);
  Worker::current().fiber->views.begin(start, size);
}

void __spawnsan_reducers_end(void *start, std::size_t size) noexcept {
  if (!run) return SPAWNSAN_REAL(__spawnsan_reducers_end)(start, size);
  Worker::current().fiber->views.end(start, size);
}

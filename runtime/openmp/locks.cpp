// The entry points of `critical` and `flush`, and the lock routines.
#include "runtime/openmp/team.h"
#include "runtime/strands/polling.h"

#include <atomic>
#include <thread>

namespace spawnsan::openmp {

/// It lives in the program's omp_lock_t, omp_nest_lock_t or critical name, which starts as zeros.
struct Lock {
  std::int32_t count = 0;
  std::uint32_t owner =
      0; ///< A task's identity. Only in a nestable lock, since GCC's others have four bytes.
};

namespace {

using strands::LockKind;

enum class Nesting : bool { Refused, Allowed };

/// A lock, as the running task uses it.
class Use {
public:
  Use(Lock &named, LockKind kind) : lock_(&named), kind_(kind) {
    for (Member *member = &task_.member; member && lock_ == &named; member = member->team.parent()) {
      if (!member->team.isLeague()) continue;
      std::shared_ptr<Lock> &own = member->team.locks[{member->number, &named}];
      if (!own) {
        own = std::make_shared<Lock>();
        host::beginObject({reinterpret_cast<const char *>(own.get()), sizeof(Lock)});
      }
      lock_ = own.get();
      if (strands::isScheduled()) strands::currentFiber().worker->mayHaveOwnLock = true;
      member->loop.takesLocks = true;
      if (member->loop.hasPassedSeveral)
        host::cannotCheck(
            "a lock in another file that only some iterations of a 'distribute parallel for' take");
    }
  }

  void set(Nesting nesting) {
    if (strands::isScheduled()) {
      strands::approach(lock_);
      strands::waitUntil({.key = lock_, .what = "an OpenMP lock"}, [&] { return isAvailable(nesting); });
    } else if (host::isFollowed() && !isAvailable(nesting)) {
      host::cannotRun("a wait for an OpenMP lock that is never released");
    }
    // Threads that are not followed really run at once.
    while (take(nesting) == 0) std::this_thread::yield();
  }

  int test(Nesting nesting) {
    if (strands::isScheduled()) strands::approach(lock_);
    return take(nesting);
  }

  void unset() {
    const bool isScheduled = strands::isScheduled();
    if (isScheduled) strands::reach(strands::Step::Give, lock_);
    host::unlocked(lock_, kind_, /*isTiedToThread=*/false);
    if (count() != 0) --count();
    if (isScheduled) strands::wake(lock_);
  }

private:
  [[nodiscard]] std::atomic_ref<std::int32_t> count() const { return std::atomic_ref(lock_->count); }
  [[nodiscard]] bool isOwn(Nesting nesting) const {
    return nesting == Nesting::Allowed && lock_->owner == static_cast<std::uint32_t>(task_.identity);
  }
  [[nodiscard]] bool isAvailable(Nesting nesting) const { return count() == 0 || isOwn(nesting); }

  /// Returns how often the task now holds it.
  int take(Nesting nesting) {
    if (std::int32_t held = 0; !count().compare_exchange_strong(held, 1)) {
      if (!isOwn(nesting)) return 0;
      ++count();
    }
    if (nesting == Nesting::Allowed) lock_->owner = task_.identity;
    host::locked(lock_, kind_);
    return count();
  }

  const Task &task_ = currentTask();
  Lock *lock_;
  LockKind kind_;
};

Use critical(Lock *name) { return {*name, LockKind::Named}; }
Use routine(Lock *lock) { return {*lock, LockKind::Exclusive}; }

} // namespace
} // namespace spawnsan::openmp

using namespace spawnsan::openmp;

SPAWNSAN_ENTRY void __spawnsan_kmpc_critical(const Ident *, ThreadId, Lock *name) noexcept {
  critical(name).set(Nesting::Refused);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_critical_with_hint(const Ident *, ThreadId, Lock *name, int) noexcept {
  critical(name).set(Nesting::Refused);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_end_critical(const Ident *, ThreadId, Lock *name) noexcept {
  critical(name).unset();
}

/// Clang does not say which order the program asked for.
SPAWNSAN_ENTRY void __spawnsan_kmpc_flush(const Ident *) noexcept {
  if (!spawnsan::strands::isScheduled()) return;
  spawnsan::strands::poll(nullptr, 0);
  host::fenced();
}

#define LOCK_ROUTINES(kind, nesting)                                                                         \
  SPAWNSAN_ENTRY void __spawnsan_omp_init_##kind(Lock *lock) { lock->count = 0; }                            \
  SPAWNSAN_ENTRY void __spawnsan_omp_init_##kind##_with_hint(Lock *lock, int) { lock->count = 0; }           \
  SPAWNSAN_ENTRY void __spawnsan_omp_destroy_##kind(Lock *) {}                                               \
  SPAWNSAN_ENTRY void __spawnsan_omp_set_##kind(Lock *lock) noexcept { routine(lock).set(nesting); }         \
  SPAWNSAN_ENTRY int __spawnsan_omp_test_##kind(Lock *lock) noexcept { return routine(lock).test(nesting); } \
  SPAWNSAN_ENTRY void __spawnsan_omp_unset_##kind(Lock *lock) noexcept { routine(lock).unset(); }

LOCK_ROUTINES(lock, Nesting::Refused)
LOCK_ROUTINES(nest_lock, Nesting::Allowed)

// The entry points of `critical` and `flush`, and the lock routines.
#include "runtime/openmp/team.h"
#include "runtime/strands/polling.h"

#include <utility>

namespace spawnsan::openmp {

struct Lock {
  Lock() { host::beginObject({reinterpret_cast<const char *>(this), sizeof *this}); }

  std::uint64_t owner = 0; ///< A task's identity.
  int count = 0;
};

namespace {

using strands::LockKind;

enum class Nesting : bool { Refused, Allowed };

/// A lock, as the running task uses it.
class Use {
public:
  /// The program's omp_lock_t, omp_nest_lock_t and critical names start with a pointer, which is null at
  /// first.
  Use(Lock *&named, LockKind kind) : name_(&named), kind_(kind) {
    for (Member *member = &task_.member; member && !lock_; member = member->team.parent()) {
      if (!member->team.isLeague()) continue;
      std::shared_ptr<Lock> &own = member->team.locks[{member->number, &named}];
      if (!own) own = std::make_shared<Lock>();
      name_ = lock_ = own.get();
    }
    if (!lock_) lock_ = named ? named : named = new Lock;
  }

  void set(Nesting nesting) {
    if (strands::isScheduled()) {
      strands::approach(name_);
      strands::waitUntil({.key = name_, .what = "an OpenMP lock"}, [&] { return isAvailable(nesting); });
    } else if (host::isFollowed() && !isAvailable(nesting)) {
      host::cannotRun("a wait for an OpenMP lock that is never released");
    }
    take();
  }

  int test(Nesting nesting) {
    if (strands::isScheduled()) strands::approach(name_);
    return isAvailable(nesting) ? take() : 0;
  }

  void unset() {
    const bool isScheduled = strands::isScheduled();
    if (isScheduled) strands::reach(strands::Step::Give, name_);
    host::unlocked(name_, kind_, /*isTiedToThread=*/false);
    if (lock_->count != 0) --lock_->count;
    if (isScheduled) strands::wake(name_);
  }

private:
  [[nodiscard]] bool isAvailable(Nesting nesting) const {
    return lock_->count == 0 || (nesting == Nesting::Allowed && lock_->owner == task_.identity);
  }

  int take() {
    lock_->owner = task_.identity;
    host::locked(name_, kind_);
    return ++lock_->count;
  }

  const Task &task_ = currentTask();
  Lock *lock_ = nullptr;
  const void *name_;
  LockKind kind_;
};

Use critical(Lock **name) { return {*name, LockKind::Named}; }
Use routine(Lock **lock) { return {*lock, LockKind::Exclusive}; }

} // namespace
} // namespace spawnsan::openmp

using namespace spawnsan::openmp;

SPAWNSAN_ENTRY void __spawnsan_kmpc_critical(const Ident *, ThreadId, Lock **name) noexcept {
  critical(name).set(Nesting::Refused);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_critical_with_hint(const Ident *, ThreadId, Lock **name, int) noexcept {
  critical(name).set(Nesting::Refused);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_end_critical(const Ident *, ThreadId, Lock **name) noexcept {
  critical(name).unset();
}

/// Clang does not say which order the program asked for.
SPAWNSAN_ENTRY void __spawnsan_kmpc_flush(const Ident *) noexcept {
  if (!spawnsan::strands::isScheduled()) return;
  spawnsan::strands::poll(nullptr, 0);
  host::fenced();
}

#define LOCK_ROUTINES(kind, nesting)                                                                         \
  SPAWNSAN_ENTRY void __spawnsan_omp_init_##kind(Lock **lock) { *lock = nullptr; }                           \
  SPAWNSAN_ENTRY void __spawnsan_omp_init_##kind##_with_hint(Lock **lock, int) { *lock = nullptr; }          \
  SPAWNSAN_ENTRY void __spawnsan_omp_destroy_##kind(Lock **lock) { delete std::exchange(*lock, nullptr); }   \
  SPAWNSAN_ENTRY void __spawnsan_omp_set_##kind(Lock **lock) noexcept { routine(lock).set(nesting); }        \
  SPAWNSAN_ENTRY int __spawnsan_omp_test_##kind(Lock **lock) noexcept {                                      \
    return routine(lock).test(nesting);                                                                      \
  }                                                                                                          \
  SPAWNSAN_ENTRY void __spawnsan_omp_unset_##kind(Lock **lock) noexcept { routine(lock).unset(); }

LOCK_ROUTINES(lock, Nesting::Refused)
LOCK_ROUTINES(nest_lock, Nesting::Allowed)

// What a program tells the detector through <cilk/cilksan.h> and <spawnsan/annotations.h>.
#include "detector/check/checker.h"
#include "runtime/strands/fiber.h"

#define __cilksan__ 1
#include "runtime/include/cilk/cilk_api.h"
#include "runtime/include/cilk/cilksan.h"

using namespace spawnsan;

void __cilksan_disable_checking() {
  if (Checker *checker = activeChecker) checker->detector.disableChecking();
}

void __cilksan_enable_checking() {
  if (Checker *checker = activeChecker) checker->detector.enableChecking();
}

bool __cilksan_is_checking_enabled() { return activeChecker && activeChecker->detector.isCheckingEnabled(); }

void __cilksan_acquire_lock(const volatile void *lock) {
  if (Checker *checker = activeChecker)
    checker->detector.acquire(checker->detector.lockAt(addressOf(lock)), /*shared=*/false);
}

void __cilksan_release_lock(const volatile void *lock) {
  if (Checker *checker = activeChecker) checker->detector.release(checker->detector.lockAt(addressOf(lock)));
}

void __cilksan_begin_atomic() {
  if (Checker *checker = activeChecker) checker->detector.acquire(kAtomicLock, /*shared=*/false);
}

void __cilksan_end_atomic() {
  if (Checker *checker = activeChecker) checker->detector.release(kAtomicLock);
}

void spawnsan_fresh(const volatile void *start, std::size_t size) {
  Checker *checker = activeChecker;
  if (!checker) return;
  checker->perWorker.forget(addressOf(start), size);
  checker->detector.birth(addressOf(start), size);
}

void spawnsan_per_worker(const volatile void *start, std::size_t size) {
  if (Checker *checker = activeChecker) checker->perWorker.add(addressOf(start), size);
}

unsigned __cilkrts_get_worker_number() {
  if (!activeChecker) return 0;
  strands::Worker &worker = *strands::currentFiber().worker;
  worker.markDistinct();
  return worker.cilkNumber;
}

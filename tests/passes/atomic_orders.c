// Each atomic and fence has its check directly before it, with the source's order: 0 relaxed, 2 acquire, 3 release,
// 4 acq_rel, 5 seq_cst. No rule drops one, and no plain check crosses one.
// RUN: spawnsan-cc -O0 -w -S -emit-llvm %s -o - | FileCheck %s
// RUN: spawnsan-cc -O2 -w -S -emit-llvm %s -o - | FileCheck %s
// RUN: rules-used %s | FileCheck %s --check-prefix=RULE --allow-empty
// RULE-NOT: {{an earlier check|the loop|spawn dropped}}
#include <cilk/cilk.h>
#include <stdatomic.h>

// CHECK-LABEL: define {{.*}} @orders(
void orders(int *p, int *expected) {
  // CHECK: @__spawnsan_atomic_read({{.*}}, i64 4, {{.*}}, i32 2)
  // CHECK-NEXT: load atomic
  __atomic_load_n(p, __ATOMIC_ACQUIRE);
  // CHECK: @__spawnsan_atomic_write({{.*}}, i32 3)
  // CHECK-NEXT: store atomic
  __atomic_store_n(p, 1, __ATOMIC_RELEASE);
  // CHECK: @__spawnsan_atomic_update({{.*}}, i32 0)
  // CHECK-NEXT: atomicrmw
  __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);
  // CHECK: @__spawnsan_atomic_update({{.*}}, i32 4)
  // CHECK-NEXT: cmpxchg
  __atomic_compare_exchange_n(p, expected, 1, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
  // CHECK: @__spawnsan_atomic_update({{.*}}, i32 5)
  // CHECK-NEXT: lock; incl
  __asm__ volatile("lock; incl %0" : "+m"(*p));
}

// CHECK-LABEL: define {{.*}} @fences(
void fences(void) {
  // CHECK: @__spawnsan_fence(i32 3)
  // CHECK: @__spawnsan_fence(i32 5)
  // CHECK: @__spawnsan_fence(i32 5)
  // CHECK: @__spawnsan_fence(i32 5)
  // CHECK-NOT: @__spawnsan_fence
  // CHECK: ret void
  atomic_thread_fence(memory_order_release);
  __sync_synchronize();
  __builtin_ia32_mfence();
  __asm__ volatile("mfence" ::: "memory");
  atomic_signal_fence(memory_order_seq_cst);
}

struct Odd {
  char bytes[24];
};

// CHECK-LABEL: define {{.*}} @odd_sizes(
void odd_sizes(struct Odd *p, struct Odd *value, int order) {
  // CHECK: @__spawnsan_atomic_read({{.*}}, i64 24, {{.*}}, i32 %
  // CHECK: @__atomic_load(
  __atomic_load(p, value, order);
  // CHECK: @__spawnsan_read_range(
  // CHECK: @__spawnsan_atomic_write({{.*}}, i64 24, {{.*}}, i32 3)
  // CHECK: @__atomic_store(
  __atomic_store(p, value, __ATOMIC_RELEASE);
  // CHECK: @__spawnsan_atomic_update({{.*}}, i64 24, {{.*}}, i32 4)
  // CHECK: @__atomic_compare_exchange(
  __atomic_compare_exchange(p, value, value + 1, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
}

// CHECK-LABEL: define {{.*}} @on_a_private_local(
// CHECK: @__spawnsan_atomic_read(
int on_a_private_local(void) {
  atomic_int local = 0;
  return local;
}

// CHECK-LABEL: define {{.*}} @opted_out(
// CHECK: @__spawnsan_atomic_write({{.*}}, i64 0, {{.*}}, i32 5)
__attribute__((no_sanitize("thread"))) void opted_out(atomic_int *p) { *p = 1; }

long repeated_across_an_atomic(const volatile long *p, atomic_int *flag) {
  long first;
  return first = *p, atomic_load_explicit(flag, memory_order_relaxed), first + *p;
}

__attribute__((noinline)) static void fence(void) { atomic_thread_fence(memory_order_release); }

void loop_around_a_fence(long *p, long n) {
  for (long i = 0; i < n; ++i) p[i] = 0, fence();
}

void spawn_of_a_fence(void) { cilk_spawn fence(); }

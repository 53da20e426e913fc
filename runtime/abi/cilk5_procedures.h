// What Cilk-5's `inlet` and `abort` call, in every mode. The front end writes the other calls as C: see
// <spawnsan/cilk5.h>.
#pragma once

struct __spawnsan_procedure;

extern "C" {

/// The first call of a procedure. `lock` is null unless it has inlets.
void __spawnsan_cilk5_enter(__spawnsan_procedure *procedure, void *lock) noexcept;
/// How many times it has aborted its children.
unsigned __spawnsan_cilk5_aborts(const __spawnsan_procedure *procedure) noexcept;
/// Just before a child calls a procedure that will enter. `aborts` is as it was at the spawn.
void __spawnsan_cilk5_pass_on(const __spawnsan_procedure *parent, unsigned aborts) noexcept;
/// Whether an ancestor has aborted it.
int __spawnsan_cilk5_is_aborted(const __spawnsan_procedure *procedure) noexcept;
}

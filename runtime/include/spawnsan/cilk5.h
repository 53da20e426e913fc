/* What every MIT Cilk-5 file can use without an #include. */
#ifndef SPAWNSAN_CILK5_H
#define SPAWNSAN_CILK5_H

#include "../cilk/cilk_api.h"

#define cilk_main main
#define SYNCHED (__builtin_annotation(0, "cilk synched"))
#define Self ((int)__cilkrts_get_worker_number())
#define Cilk_active_size ((int)__cilkrts_get_nworkers())
#define Cilk_alloca(size) __builtin_alloca(size)
#define Cilk_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define FILE_IDENTITY(name, identity) static const char *name __attribute__((__unused__)) = identity

/* A procedure is a C function, so EXPORT(f)(context, x) need only drop the context, in a declaration as in a
 * call. The parentheses let C call it. */
#define EXPORT(procedure) (procedure) __SPAWNSAN_WITHOUT_CONTEXT
#define __SPAWNSAN_WITHOUT_CONTEXT(context, ...) (__VA_ARGS__)

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CilkContext_ CilkContext;
/* Takes the runtime's options out of the arguments. */
CilkContext *Cilk_init(int *argc, char **argv);
void Cilk_terminate(CilkContext *context);

/* Nanoseconds. */
typedef unsigned long Cilk_time;
Cilk_time Cilk_get_wall_time(void);
double Cilk_wall_time_to_sec(Cilk_time time);

#ifdef __cplusplus
}
#endif

#define Cilk_get_time Cilk_get_wall_time
#define Cilk_time_to_sec Cilk_wall_time_to_sec
/* Cilk-5 measures these only under its own profiling options, and otherwise gives zero too. */
#define Cilk_user_work ((Cilk_time)0)
#define Cilk_user_critical_path ((Cilk_time)0)

/* An array, so that a lock is passed by reference. */
typedef struct Cilk_lockvar_ {
  int __taken;
} Cilk_lockvar[1];

#pragma GCC visibility push(default)
void Cilk_lock_init(Cilk_lockvar lock) __asm__("__spawnsan_cilk5_lock_init");
void Cilk_lock(Cilk_lockvar lock) __asm__("__spawnsan_cilk5_lock");
void Cilk_unlock(Cilk_lockvar lock) __asm__("__spawnsan_cilk5_unlock");
#pragma GCC visibility pop

/* What `inlet` and `abort` are translated into. */
struct __spawnsan_procedure {
  const struct __spawnsan_procedure *__parent;
  unsigned __parents_aborts; /* As they were at the spawn. */
  unsigned __aborts;
};

#ifdef __cplusplus
extern "C" {
#else
void __spawnsan_cilk5_enter(struct __spawnsan_procedure *procedure, void *lock) __attribute__((__nothrow__));
unsigned __spawnsan_cilk5_aborts(const struct __spawnsan_procedure *procedure) __attribute__((__nothrow__));
#endif
void __spawnsan_cilk5_abort(struct __spawnsan_procedure *procedure);
int __spawnsan_cilk5_wants_child(const struct __spawnsan_procedure *procedure, unsigned aborts);
#ifdef __cplusplus
}
#endif

#endif

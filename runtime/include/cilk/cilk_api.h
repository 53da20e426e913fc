/* Questions to the runtime. */
#ifndef SPAWNSAN_CILK_API_H
#define SPAWNSAN_CILK_API_H

#include "../spawnsan/reducer_abi.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

int __cilkrts_is_initialized(void);
int __cilkrts_running_on_workers(void);

/* A checked run answers 2, so that a program does not take its shortcut for one worker. */
unsigned __cilkrts_get_nworkers(void);
unsigned __cilkrts_get_worker_number(void);

/* Cilk Plus's controls. Only "nworkers" has an effect, in parallel mode. The result is 0 for success. */
int __cilkrts_set_param(const char *name, const char *value);
void __cilkrts_init(void);
void __cilkrts_end_cilk(void);

/* The running strand's place among the spawns, the same in every schedule. `parent` lasts while it runs. */
typedef struct __cilkrts_pedigree {
  __UINT64_TYPE__ rank;
  struct __cilkrts_pedigree *parent;
} __cilkrts_pedigree;
__cilkrts_pedigree __cilkrts_get_pedigree(void);
void __cilkrts_bump_worker_rank(void);

#ifdef __cilk_pedigrees__
/* The spawns of a file keep pedigrees if it refers to them. */
__attribute__((__used__)) static __cilkrts_pedigree (*const __spawnsan_pedigrees)(void) =
    __cilkrts_get_pedigree;
#endif

/* A hash of the seed and the pedigree, whose rank then goes up. */
__UINT64_TYPE__ __cilkrts_get_dprand(void);
void __cilkrts_dprand_set_seed(__UINT64_TYPE__ value);
void __cilkrts_init_dprng(void);

/* For a reducer whose birth the compiler cannot see, as in memory from malloc. Pass
 * __builtin_addressof(reducer). */
static __inline__ void __cilkrts_reducer_register(void *reducer, __SIZE_TYPE__ size,
                                                  __cilk_identity_fn identity, __cilk_reduce_fn reduce) {
  (void)size, (void)identity, (void)reduce;
  /* A reducer is known by its first byte. */
  __spawnsan_reducers_begin(reducer, 1);
}
static __inline__ void __cilkrts_reducer_unregister(void *reducer) { __spawnsan_reducers_end(reducer, 1); }

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif

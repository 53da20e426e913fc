/* The calls that code with reducers makes. The library of every mode defines them. */
#ifndef SPAWNSAN_REDUCER_ABI_H
#define SPAWNSAN_REDUCER_ABI_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef void (*__cilk_identity_fn)(void *view);
typedef void (*__cilk_reduce_fn)(void *left, void *right);

/* What the program does with a scalar view. Only checking heeds it. */
enum __spawnsan_view_use {
  __SPAWNSAN_VIEW_READ,         /* Or anything else. */
  __SPAWNSAN_VIEW_UPDATE,       /* As in `view += 1`. */
  __SPAWNSAN_VIEW_COPY,         /* Its value is stored elsewhere, or printed. */
  __SPAWNSAN_VIEW_WRITE,        /* As in `view = 0`. */
  __SPAWNSAN_VIEW_WRITE_OR_HOLD /* The same, with a callback that is out of sight, and may be a holder's. */
};

/* The running strand's view of the reducer at `reducer`, whose own storage is the leftmost view. */
void *__spawnsan_reducer_view(void *reducer, __SIZE_TYPE__ size, __SIZE_TYPE__ alignment,
                              __cilk_identity_fn identity, __cilk_reduce_fn reduce, int use)
    __attribute__((__nothrow__));

/* The running strand has made the reducers in these bytes, or is about to destroy them. Either may be
 * repeated. */
void __spawnsan_reducers_begin(void *start, __SIZE_TYPE__ size) __attribute__((__nothrow__));
void __spawnsan_reducers_end(void *start, __SIZE_TYPE__ size) __attribute__((__nothrow__));

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif

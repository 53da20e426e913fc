/* The cilk_reducer keyword, and the functions that the compiler calls for it. The plugin includes this in
 * every file. */
#ifndef SPAWNSAN_REDUCER_KEYWORD_H
#define SPAWNSAN_REDUCER_KEYWORD_H

#include "reducer_abi.h"

#ifdef __cilk
/* The call is never made. It has the compiler resolve the callbacks and check their types. */
int __spawnsan_reducer_callbacks(__cilk_identity_fn identity, __cilk_reduce_fn reduce);
/* The attribute has no GNU spelling, and -pedantic objects to this one before C23. */
/* clang-format off */
#define _Hyperobject(...)                                                                                    \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc23-extensions\"")                  \
  [[clang::annotate_type("cilk reducer", 0 ? __spawnsan_reducer_callbacks(__VA_ARGS__) : 0)]]                \
  _Pragma("clang diagnostic pop")
/* clang-format on */
#else
#define _Hyperobject(...)
#endif

#ifndef cilk_reducer
#define cilk_reducer _Hyperobject
#endif

struct __spawnsan_reducers {
  void *__start;
  __SIZE_TYPE__ __size;
};

__attribute__((__nothrow__)) static __inline__ struct __spawnsan_reducers
__spawnsan_reducers_enter(void *__start, __SIZE_TYPE__ __size) {
  struct __spawnsan_reducers __local = {__start, __size};
  __spawnsan_reducers_begin(__start, __size);
  return __local;
}

__attribute__((__nothrow__)) static __inline__ void
__spawnsan_reducers_leave(struct __spawnsan_reducers *__local) {
  __spawnsan_reducers_end(__local->__start, __local->__size);
}

#endif

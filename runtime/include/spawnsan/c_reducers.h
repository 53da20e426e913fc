/* Cilk Plus's macros for reducers in C. */
#ifndef SPAWNSAN_C_REDUCERS_H
#define SPAWNSAN_C_REDUCERS_H

#include "reducers.h"

#include <limits.h>
#include <stddef.h>

/* The start of a reducer. Every other view has one too, a copy that names the reducer. */
typedef struct __cilkrts_hyperobject_base {
  void (*__reduce)(void *reducer, void *left, void *right);
  void (*__identity)(void *reducer, void *view);
  void (*__destroy)(void *reducer, void *view);
  size_t __value_offset;
  void *__reducer;
} __cilkrts_hyperobject_base;

static __inline__ void __cilkrts_hyperobject_noop_destroy(void *reducer, void *view) {
  (void)reducer, (void)view;
}

static __inline__ void __spawnsan_c_identity(void *view) {
  ((__cilkrts_hyperobject_base *)view)->__reducer = NULL;
}

static __inline__ void __spawnsan_c_reduce(void *left, void *right) {
  const __cilkrts_hyperobject_base *base = (__cilkrts_hyperobject_base *)right;
  base->__reduce(base->__reducer, (char *)left + base->__value_offset, (char *)right + base->__value_offset);
  if (base->__destroy) base->__destroy(base->__reducer, (char *)right + base->__value_offset);
}

static __inline__ void *__spawnsan_c_view(__cilkrts_hyperobject_base *reducer, size_t size,
                                          size_t alignment) {
  __cilkrts_hyperobject_base *view = (__cilkrts_hyperobject_base *)__spawnsan_reducer_view(
      reducer, size, alignment, __spawnsan_c_identity, __spawnsan_c_reduce, __SPAWNSAN_VIEW_READ);
  if (view != reducer && !view->__reducer) {
    *view = *reducer;
    view->__reducer = reducer;
    view->__identity(reducer, (char *)view + view->__value_offset);
  }
  return (char *)view + view->__value_offset;
}

#define CILK_C_DECLARE_REDUCER(Type)                                                                         \
  struct {                                                                                                   \
    __cilkrts_hyperobject_base __cilkrts_hyperbase;                                                          \
    Type value;                                                                                              \
  }

#define CILK_C_INIT_REDUCER(Type, reduce, identity, destroy, ...)                                            \
  {{reduce, identity, destroy,                                                                               \
    (sizeof(__cilkrts_hyperobject_base) + __alignof__(Type) - 1) / __alignof__(Type) * __alignof__(Type),    \
    NULL},                                                                                                   \
   __VA_ARGS__}

#define CILK_C_REGISTER_REDUCER(reducer) __spawnsan_reducers_begin(&(reducer), sizeof(reducer))
#define CILK_C_UNREGISTER_REDUCER(reducer) __spawnsan_reducers_end(&(reducer), sizeof(reducer))

#define REDUCER_VIEW(reducer)                                                                                \
  (*(__typeof__((reducer).value) *)__spawnsan_c_view(&(reducer).__cilkrts_hyperbase, sizeof(reducer),        \
                                                     __alignof__(reducer)))

/* The ready-made reducers take these names for their types. */
/* clang-format off */
#define __SPAWNSAN_INTEGER_TYPES(X)                                                                          \
  X(char, char, CHAR_MIN, CHAR_MAX)                                                                          \
  X(uchar, unsigned char, 0, UCHAR_MAX)                                                                      \
  X(schar, signed char, SCHAR_MIN, SCHAR_MAX)                                                                \
  X(wchar_t, wchar_t, (-__WCHAR_MAX__ - 1), __WCHAR_MAX__)                                                   \
  X(short, short, SHRT_MIN, SHRT_MAX)                                                                        \
  X(ushort, unsigned short, 0, USHRT_MAX)                                                                    \
  X(int, int, INT_MIN, INT_MAX)                                                                              \
  X(uint, unsigned, 0, UINT_MAX)                                                                             \
  X(unsigned, unsigned, 0, UINT_MAX)                                                                         \
  X(long, long, LONG_MIN, LONG_MAX)                                                                          \
  X(ulong, unsigned long, 0, ULONG_MAX)                                                                      \
  X(longlong, long long, LLONG_MIN, LLONG_MAX)                                                               \
  X(ulonglong, unsigned long long, 0, ULLONG_MAX)
#define __SPAWNSAN_NUMBER_TYPES(X)                                                                           \
  __SPAWNSAN_INTEGER_TYPES(X)                                                                                \
  X(float, float, -__builtin_inff(), __builtin_inff())                                                       \
  X(double, double, -__builtin_inf(), __builtin_inf())                                                       \
  X(longdouble, long double, -__builtin_infl(), __builtin_infl())
/* clang-format on */

/* `start` sets *view, and `combine` takes *right into *left. */
#define __SPAWNSAN_C_MONOID(name, Type, start, combine)                                                      \
  typedef CILK_C_DECLARE_REDUCER(Type) cilk_c_reducer_##name;                                                \
  static __inline__ void cilk_c_reducer_##name##_identity(void *reducer, void *storage) {                    \
    Type *view = (Type *)storage;                                                                            \
    (void)reducer;                                                                                           \
    start;                                                                                                   \
  }                                                                                                          \
  static __inline__ void cilk_c_reducer_##name##_reduce(void *reducer, void *left_view, void *right_view) {  \
    Type *left = (Type *)left_view, *right = (Type *)right_view;                                             \
    (void)reducer;                                                                                           \
    combine;                                                                                                 \
  }

#define __SPAWNSAN_C_REDUCER(variable, name, ...)                                                            \
  cilk_c_reducer_##name variable =                                                                           \
      CILK_C_INIT_REDUCER(__typeof__(variable.value), cilk_c_reducer_##name##_reduce,                        \
                          cilk_c_reducer_##name##_identity, NULL, __VA_ARGS__)

#endif

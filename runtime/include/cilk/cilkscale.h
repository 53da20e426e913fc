/* Measures the work and span of a part of a program. Under -fcilktool=cilkscale-benchmark the only measure
 * is `work`, which holds wall time. In other modes every measure is zero, and nothing is printed. */
#ifndef SPAWNSAN_CILKSCALE_H
#define SPAWNSAN_CILKSCALE_H

#include <stdint.h>

typedef struct wsp_t {
  int64_t work, span, bspan; /* In nanoseconds; bspan is the burdened span. */
  int64_t work_instructions, span_instructions, bspan_instructions;
} wsp_t;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
wsp_t __spawnsan_wsp_getworkspan(void);
void __spawnsan_wsp_dump(wsp_t wsp, const char *tag);
wsp_t __spawnsan_benchmark_time(void);
void __spawnsan_benchmark_dump(wsp_t wsp, const char *tag);
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

static __inline__ wsp_t wsp_zero(void) {
  const wsp_t zero = {0, 0, 0, 0, 0, 0};
  return zero;
}

/* All work since the program began, and the longest path to this call. */
static __inline__ wsp_t wsp_getworkspan(void) {
#ifdef __cilkscale__
  return __spawnsan_wsp_getworkspan();
#elif defined __cilkscale_benchmark__
  return __spawnsan_benchmark_time();
#else
  return wsp_zero();
#endif
}

static __inline__ void wsp_dump(wsp_t wsp, const char *tag) {
#ifdef __cilkscale__
  __spawnsan_wsp_dump(wsp, tag);
#elif defined __cilkscale_benchmark__
  __spawnsan_benchmark_dump(wsp, tag);
#else
  (void)wsp, (void)tag;
#endif
}

static __inline__ wsp_t __spawnsan_wsp_combine(wsp_t lhs, int sign, wsp_t rhs) {
  lhs.work += sign * rhs.work;
  lhs.span += sign * rhs.span;
  lhs.bspan += sign * rhs.bspan;
  lhs.work_instructions += sign * rhs.work_instructions;
  lhs.span_instructions += sign * rhs.span_instructions;
  lhs.bspan_instructions += sign * rhs.bspan_instructions;
  return lhs;
}

static __inline__ wsp_t wsp_add(wsp_t lhs, wsp_t rhs) { return __spawnsan_wsp_combine(lhs, 1, rhs); }
static __inline__ wsp_t wsp_sub(wsp_t lhs, wsp_t rhs) { return __spawnsan_wsp_combine(lhs, -1, rhs); }

#ifdef __cplusplus
extern "C++" {
#include <iosfwd>

static inline wsp_t operator+(const wsp_t &lhs, const wsp_t &rhs) { return wsp_add(lhs, rhs); }
static inline wsp_t operator-(const wsp_t &lhs, const wsp_t &rhs) { return wsp_sub(lhs, rhs); }
static inline wsp_t &operator+=(wsp_t &lhs, const wsp_t &rhs) { return lhs = lhs + rhs; }
static inline wsp_t &operator-=(wsp_t &lhs, const wsp_t &rhs) { return lhs = lhs - rhs; }

/* The columns of wsp_dump, without the tag. */
template <class Char, class Traits>
std::basic_ostream<Char, Traits> &operator<<(std::basic_ostream<Char, Traits> &out, const wsp_t &wsp) {
#ifdef __cilkscale__
  const double work = static_cast<double>(wsp.work) / 1e9;
  const double span = static_cast<double>(wsp.span) / 1e9;
  const double burdened = static_cast<double>(wsp.bspan) / 1e9;
  return out << work << ',' << span << ',' << (span > 0 ? work / span : 1) << ',' << burdened << ','
             << (burdened > 0 ? work / burdened : 1);
#elif defined __cilkscale_benchmark__
  return out << static_cast<double>(wsp.work) / 1e9;
#else
  return (void)wsp, out;
#endif
}
}
#endif

#endif

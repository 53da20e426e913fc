#include "detector/witness/clocks.h"

#include "runtime/platform/libc.h"

#include <atomic>
#include <cstdint>
#include <ctime>
#include <initializer_list>
#include <sys/resource.h>
#include <sys/time.h>

namespace spawnsan::witness {
namespace {

constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;
/// Changes every digit of a time.
constexpr std::int64_t kJump = 1'111'111'111;

constinit bool areSkewed = false;
constinit std::atomic<std::int64_t> skew = 0;

/// In units of which a second has `perSecond`.
std::int64_t nextSkew(std::int64_t perSecond) {
  return areSkewed ? (skew += kJump) / (kNanosecondsPerSecond / perSecond) : 0;
}

void addSkew(time_t &seconds, long &fraction, std::int64_t perSecond) {
  fraction += nextSkew(perSecond);
  seconds += fraction / perSecond;
  fraction %= perSecond;
}

} // namespace

void skewClocks() { areSkewed = true; }

} // namespace spawnsan::witness

using namespace spawnsan::witness;

// NOLINTNEXTLINE(readability-identifier-naming): the C library's name
SPAWNSAN_EXPORT int clock_gettime(clockid_t clock, timespec *now) noexcept {
  const int status = SPAWNSAN_REAL(clock_gettime)(clock, now);
  if (status == 0) addSkew(now->tv_sec, now->tv_nsec, kNanosecondsPerSecond);
  return status;
}

SPAWNSAN_EXPORT int gettimeofday(timeval *now, void *zone) noexcept {
  const int status = SPAWNSAN_REAL(gettimeofday)(now, zone);
  if (status == 0) addSkew(now->tv_sec, now->tv_usec, 1'000'000);
  return status;
}

// NOLINTNEXTLINE(readability-identifier-naming): the C library's name
SPAWNSAN_EXPORT int timespec_get(timespec *now, int base) noexcept {
  const int result = SPAWNSAN_REAL(timespec_get)(now, base);
  if (result != 0) addSkew(now->tv_sec, now->tv_nsec, kNanosecondsPerSecond);
  return result;
}

SPAWNSAN_EXPORT int getrusage(int who, rusage *usage) noexcept {
  const int status = SPAWNSAN_REAL(getrusage)(who, usage);
  if (status == 0)
    for (timeval *time : {&usage->ru_utime, &usage->ru_stime})
      addSkew(time->tv_sec, time->tv_usec, 1'000'000);
  return status;
}

SPAWNSAN_EXPORT time_t time(time_t *copy) noexcept {
  const time_t now = SPAWNSAN_REAL(time)(nullptr) + nextSkew(1);
  if (copy) *copy = now;
  return now;
}

SPAWNSAN_EXPORT clock_t clock() noexcept { return SPAWNSAN_REAL(clock)() + nextSkew(CLOCKS_PER_SEC); }

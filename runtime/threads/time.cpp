// Clocks, and the ways to let time pass. A strand that sleeps or yields lets the others run.
#include "runtime/platform/libc.h"
#include "runtime/strands/polling.h"
#include "runtime/threads/clock_log.h"
#include "runtime/threads/thread.h"

#include <sched.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

using namespace spawnsan;
using namespace spawnsan::threads;

namespace {

constinit std::atomic<strands::Time::rep> skew = 0;

/// A copy that asks for another clock has left the course of the checked run.
bool repeatReading(clockid_t clock, timespec &now) {
  if (nextReading == clockLog->count || clockLog->readings[nextReading].clock != clock) {
    clockLog = nullptr;
    return false;
  }
  now = clockLog->readings[nextReading++].time;
  return true;
}

int readClock(clockid_t clock, timespec *now) {
  const bool usesLog = strands::host::isFollowed() && clockLog;
  if (usesLog && strands::detour.isCopy && repeatReading(clock, *now)) return 0;
  if (const int status = SPAWNSAN_REAL(clock_gettime)(clock, now); status != 0) return status;
  if (strands::detour.isCopy || skewsClocks) {
    const strands::Time later = durationOf(*now) + strands::detour.skippedTime + strands::Time(skew);
    *now = {later.count() / std::nano::den, later.count() % std::nano::den};
  } else if (usesLog && !clockLog->isFull()) {
    clockLog->readings[clockLog->count++] = {clock, *now};
  }
  return 0;
}

int readProgramsClock(clockid_t clock, timespec *now) {
  hasReadClock.store(true, std::memory_order_relaxed);
  nextSkew();
  return readClock(clock, now);
}

/// False if the caller must sleep by itself.
bool sleeps(strands::Time duration) {
  if (!strands::isScheduled() || !(strands::hasCompany() || strands::detour.isCopy))
    return strands::detour.isCopy;
  strands::poll(nullptr, 0);
  waitUnlessCancelled({.key = nullptr, .what = "time to pass", .deadline = strands::now() + duration},
                      [] { return false; });
  endIfCancelled();
  return true;
}

bool isValid(const timespec *time) {
  return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < std::nano::den;
}

} // namespace

constinit ClockLog *threads::clockLog = nullptr;
constinit std::size_t threads::nextReading = 0;
constinit std::atomic<bool> threads::hasReadClock = false;
constinit bool threads::skewsClocks = false;

strands::Time threads::nextSkew() {
  // Changes every digit of a time.
  constexpr strands::Time::rep kJump = 1'111'111'111;
  return strands::Time(skewsClocks ? skew += kJump : 0);
}

Deadline threads::deadlineAt(clockid_t clock, const timespec *time) {
  if (!time) return std::nullopt;
  timespec now{};
  readClock(clock, &now);
  return strands::now() + durationOf(*time) - durationOf(now);
}

SPAWNSAN_EXPORT int clock_gettime(clockid_t clock, timespec *now) noexcept {
  return readProgramsClock(clock, now);
}

SPAWNSAN_EXPORT int gettimeofday(timeval *now, void *zone) noexcept {
  if (zone) return SPAWNSAN_REAL(gettimeofday)(now, zone);
  timespec exact{};
  readProgramsClock(CLOCK_REALTIME, &exact);
  TIMESPEC_TO_TIMEVAL(now, &exact);
  return 0;
}

SPAWNSAN_EXPORT time_t time(time_t *copy) noexcept {
  timespec exact{};
  readProgramsClock(CLOCK_REALTIME, &exact);
  if (copy) *copy = exact.tv_sec;
  return exact.tv_sec;
}

SPAWNSAN_EXPORT clock_t clock() noexcept {
  timespec used{};
  readProgramsClock(CLOCK_PROCESS_CPUTIME_ID, &used);
  return durationOf(used) / (strands::Time(std::chrono::seconds(1)) / CLOCKS_PER_SEC);
}

SPAWNSAN_EXPORT int nanosleep(const timespec *duration, timespec *left) {
  return isValid(duration) && sleeps(durationOf(*duration)) ? 0 : SPAWNSAN_REAL(nanosleep)(duration, left);
}

SPAWNSAN_EXPORT int clock_nanosleep(clockid_t clock, int flags, const timespec *time, timespec *left) {
  if (isValid(time) &&
      sleeps((flags & TIMER_ABSTIME) != 0 ? *deadlineAt(clock, time) - strands::now() : durationOf(*time)))
    return 0;
  return SPAWNSAN_REAL(clock_nanosleep)(clock, flags, time, left);
}

SPAWNSAN_EXPORT int thrd_sleep(const timespec *duration, timespec *left) {
  return isValid(duration) && sleeps(durationOf(*duration)) ? 0 : SPAWNSAN_REAL(thrd_sleep)(duration, left);
}

SPAWNSAN_EXPORT int usleep(useconds_t duration) {
  return sleeps(std::chrono::microseconds(duration)) ? 0 : SPAWNSAN_REAL(usleep)(duration);
}

SPAWNSAN_EXPORT unsigned sleep(unsigned duration) {
  return sleeps(std::chrono::seconds(duration)) ? 0 : SPAWNSAN_REAL(sleep)(duration);
}

SPAWNSAN_EXPORT int sched_yield() noexcept {
  if (strands::isScheduled()) strands::pause();
  // No other thread can help a copy, and a busy machine would keep it waiting.
  if (strands::detour.isCopy) return 0;
  return SPAWNSAN_REAL(sched_yield)();
}

SPAWNSAN_EXPORT void thrd_yield() { sched_yield(); }

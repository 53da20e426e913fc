#include "detector/check/intercept/signals.h"

#include "detector/check/bystander.h"
#include "detector/check/checker.h"

#include <csignal>
#include <ucontext.h>

namespace spawnsan {
namespace {

constinit std::array<std::atomic<sighandler_t>, NSIG> handlers{};
constinit std::atomic<bool> isInterrupted = false;
/// The signal that this thread's running call is sending, or zero.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::atomic<int> beingSent = 0;

/// The kernel passes all three arguments to a handler of either type.
void runHandler(int number, siginfo_t *details, void *context) {
  const auto handler = std::bit_cast<decltype(&runHandler)>(handlers[number].load());
  Checker *checker = activeChecker;
  // Cleared now, since the handler may jump out of the call that sent it.
  const bool isOwn = beingSent.exchange(0) == number;
  if (!checker || isOwn) return handler(number, details, context);
  activeChecker = nullptr;
  HotHeader *interrupted = __spawnsan_state;
  isInterrupted = true;
  becomeBystander();
  handler(number, details, context);
  isInterrupted = false;
  __spawnsan_state = interrupted;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  activeChecker = checker;
}

/// Calls `install` with what stands in for `handler`. Both return the handler that was there before.
sighandler_t replaceHandler(int number, sighandler_t handler, auto install) {
  if (number <= 0 || number >= NSIG) return install(handler);
  const auto wrapper = std::bit_cast<sighandler_t>(&runHandler);
  const bool isFunction =
      handler != SIG_DFL && handler != SIG_IGN && handler != SIG_ERR && handler != wrapper;
  const sighandler_t before = isFunction ? handlers[number].exchange(handler) : handlers[number].load();
  const sighandler_t installed = install(isFunction ? wrapper : handler);
  return installed == wrapper ? before : installed;
}

int sending(int number, auto send) {
  beingSent = number;
  const int status = send();
  beingSent = 0;
  return status;
}

void giveUpAtSwitch() {
  if (Checker *checker = activeChecker)
    checker->giveUp(
        "the program switched stacks with swapcontext or setcontext; nothing after that was checked");
}

} // namespace

bool isInSignalHandler() { return isInterrupted; }

} // namespace spawnsan

using namespace spawnsan;

SPAWNSAN_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) noexcept {
  struct sigaction wrapped{};
  if (action) wrapped = *action;
  struct sigaction before{};
  int status = 0;
  before.sa_handler = replaceHandler(number, wrapped.sa_handler, [&](sighandler_t handler) {
    wrapped.sa_handler = handler;
    status = SPAWNSAN_REAL(sigaction)(number, action ? &wrapped : nullptr, &before);
    return before.sa_handler;
  });
  if (old && status == 0) *old = before;
  return status;
}

SPAWNSAN_EXPORT sighandler_t signal(int number, sighandler_t handler) noexcept {
  return replaceHandler(number, handler,
                        [&](sighandler_t used) { return SPAWNSAN_REAL(signal)(number, used); });
}

/// What `signal` means under -std=c11.
SPAWNSAN_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  return replaceHandler(number, handler,
                        [&](sighandler_t used) { return SPAWNSAN_REAL(__sysv_signal)(number, used); });
}

SPAWNSAN_EXPORT int raise(int number) noexcept {
  return sending(number, [&] { return SPAWNSAN_REAL(raise)(number); });
}

SPAWNSAN_EXPORT int kill(pid_t process, int number) noexcept {
  return sending(number, [&] { return SPAWNSAN_REAL(kill)(process, number); });
}

SPAWNSAN_EXPORT int pthread_kill(pthread_t thread, int number) noexcept {
  return sending(number, [&] { return SPAWNSAN_REAL(pthread_kill)(thread, number); });
}

SPAWNSAN_EXPORT int swapcontext(ucontext_t *from, const ucontext_t *to) noexcept {
  giveUpAtSwitch();
  return SPAWNSAN_REAL(swapcontext)(from, to);
}

SPAWNSAN_EXPORT int setcontext(const ucontext_t *to) noexcept {
  giveUpAtSwitch();
  return SPAWNSAN_REAL(setcontext)(to);
}

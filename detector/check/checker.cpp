#include "detector/check/checker.h"

#include "detector/check/bystander.h"
#include "detector/check/memory/allocator.h"
#include "detector/check/process.h"
#include "detector/report/terminal.h"

#include <cerrno>
#include <cstdlib>
#include <unistd.h>

namespace spawnsan {
namespace {

constinit std::atomic<Checker *> started = nullptr;

Options optionsFromEnvironment() {
  const char *words = std::getenv("SPAWNSAN_OPTIONS");
  try {
    return parseOptions(words ? words : "");
  } catch (const std::runtime_error &error) {
    const std::string message = report::printable(error.what());
    printError("SpawnSan: " + message + '\n');
    // The command that ran this program may ignore its status.
    Reporter().cannotVouch(message);
    _exit(2);
  }
}

Checker *start() {
  const int savedErrno = errno;
  prepareProcess();
  // Never destroyed, since instrumented code can run at any point of an exit.
  auto *checker = new Checker(optionsFromEnvironment());
  checker->reporter->rules(checker->options.rules);
  if (!checker->seesAllocations)
    checker->reporter->cannotVouch(
        "the program's malloc is not SpawnSan's, so the heap went unchecked; link the executable "
        "with spawnsan-cc, and without another allocator");
  activeChecker = checker;
  __spawnsan_state = &checker->detector.state().header;
  started = checker;
  errno = savedErrno;
  return checker;
}

} // namespace

constinit thread_local Checker *activeChecker = nullptr;

Checker::Checker(Options chosen)
    : options(std::move(chosen)), reporter(std::make_unique<Reporter>()), log(std::in_place, *this),
      detector(*log, {options.strict, {}}), objects(detector), quarantine(detector),
      seesAllocations(isAllocatorOurs()) {}

void Checker::giveUp(std::string_view reason) {
  reporter->cannotVouch(reason);
  // Functions that are already running still hold the old state.
  detector.state().header.gate = Gate::Idle;
  activeChecker = nullptr;
  becomeBystander();
}

Checker &processChecker() {
  static Checker *const kChecker = start();
  return *kChecker;
}

Checker *startedChecker() { return started; }

} // namespace spawnsan

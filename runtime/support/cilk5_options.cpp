// Takes Cilk-5's runtime options off the front of the command line, in every mode.
#include "runtime/abi/cilk5_options.h"
#include "runtime/include/spawnsan/cilk5.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

/// The runtime starts by itself, so there is nothing to keep.
struct CilkContext_ {};

namespace {

/// The `main` of a Cilk-5 file has lost its options before it can call Cilk_init.
char **takenFrom;
int remainingArguments;

void setWorkers(const char *count) {
  setenv("CILK_NWORKERS", std::strtoul(count, nullptr, 10) != 0 ? count : "", 1);
}

void setStatistics(const char *level) {
  setenv("SPAWNSAN_STATS", level && std::strtoul(level, nullptr, 10) != 0 ? "1" : "0", 1);
}

/// Cilk-5's sizes suit its own frames, so one is taken only if it is more than the usual.
void setStackSize(const char *bytes) {
  constexpr unsigned long kUsual = 8UL << 20;
  if (std::strtoul(bytes, nullptr, 10) > kUsual) setenv("CILK_STACKSIZE", bytes, 1);
}

[[noreturn]] void printVersion(const char * /*value*/) {
  std::fputs("Cilk-5 on SpawnSan's runtime\n", stderr);
  std::exit(1);
}

[[noreturn]] void printHelp(const char *value);

struct Option {
  const char *name;
  bool takesNumber = false;
  void (*apply)(const char *value) = nullptr; ///< Null if it tunes something that this runtime does not have.
  const char *help = "no effect";
};

constexpr std::array kOptions{
    Option{"nproc", true, setWorkers, "the number of workers; 0 for one on each processor"},
    Option{"stats", true, setStatistics, "print the scheduler's statistics, unless 0"},
    Option{"no-stats", false, setStatistics, "print no statistics"},
    Option{"pthread-stacksize", true, setStackSize, "the least size of a stack, in bytes"},
    Option{"version", false, printVersion, "name the runtime"},
    Option{"help", false, printHelp, "print this list"},
    Option{"stack", true},
    Option{"alloc-batch", true},
    Option{"pin-proc", true},
    Option{"yield"},
    Option{"no-yield"},
    Option{"with-posix-locks"},
    Option{"with-memory-locks"},
    Option{"dump-core"},
    Option{"no-dump-core"},
};

void printHelp(const char * /*value*/) {
  std::fputs("Cilk options, which come first, and end at '--':\n", stderr);
  for (const Option &option : kOptions)
    std::fprintf(stderr, "  --%s%s: %s\n", option.name, option.takesNumber ? " N" : "", option.help);
  std::exit(1);
}

const Option *optionNamedBy(const char *argument) {
  if (argument[0] != '-') return nullptr;
  const char *name = argument + (argument[1] == '-' ? 2 : 1);
  const auto *found = std::ranges::find_if(
      kOptions, [&](const Option &option) { return std::strcmp(option.name, name) == 0; });
  return found != kOptions.end() ? found : nullptr;
}

const char *requireNumber(const char *option, const char *text) {
  if (text && *text != '\0' && text[std::strspn(text, "0123456789")] == '\0') return text;
  std::fprintf(stderr, "spawnsan: error: %s needs a whole number\n", option);
  std::exit(2);
}

} // namespace

void __spawnsan_cilk5_take_options(int argc, char **argv) {
  int next = 1;
  while (next < argc) {
    const char *argument = argv[next];
    const Option *option = optionNamedBy(argument);
    if (option || std::strcmp(argument, "--") == 0) ++next;
    if (!option) break;
    const char *value = option->takesNumber ? requireNumber(argument, argv[next++]) : nullptr;
    if (option->apply) option->apply(value);
  }
  remainingArguments = argc - (next - 1);
  if (next == 1) return;
  std::memmove(static_cast<void *>(argv + 1), static_cast<void *>(argv + next),
               (remainingArguments - 1) * sizeof *argv);
  argv[remainingArguments] = nullptr;
  takenFrom = argv;
}

int __spawnsan_cilk5_argument_count() noexcept { return remainingArguments; }

CilkContext *Cilk_init(int *argc, char **argv) {
  static CilkContext context;
  if (argv == takenFrom) return &context;
  __spawnsan_cilk5_take_options(*argc, argv);
  *argc = remainingArguments;
  return &context;
}

void Cilk_terminate(CilkContext * /*context*/) {}

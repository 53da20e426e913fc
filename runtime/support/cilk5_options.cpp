// Takes Cilk-5's runtime options off the front of the command line, in every mode.
#include "runtime/abi/cilk5_options.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

int remainingArguments;

bool isOption(const char *argument, const char *name) {
  return argument[0] == '-' && std::strcmp(argument + (argument[1] == '-' ? 2 : 1), name) == 0;
}

unsigned long valueOf(const char *option, const char *text) {
  char *end = nullptr;
  const unsigned long value = text && *text >= '0' && *text <= '9' ? std::strtoul(text, &end, 10) : 0;
  if (end && *end == '\0') return value;
  std::fprintf(stderr, "spawnsan: error: %s needs a whole number\n", option);
  std::exit(2);
}

} // namespace

void __spawnsan_cilk5_take_options(int argc, char **argv) {
  int next = 1;
  for (; next < argc; next += 2) {
    const char *option = argv[next];
    const char *value = argv[next + 1];
    if (isOption(option, "nproc")) {
      setenv("CILK_NWORKERS", valueOf(option, value) != 0 ? value : "", 1);
    } else if (isOption(option, "stats")) {
      setenv("SPAWNSAN_STATS", valueOf(option, value) != 0 ? "1" : "0", 1);
    } else {
      if (std::strcmp(option, "--") == 0) ++next;
      break;
    }
  }
  remainingArguments = argc - (next - 1);
  std::memmove(static_cast<void *>(argv + 1), static_cast<void *>(argv + next),
               remainingArguments * sizeof *argv);
}

int __spawnsan_cilk5_argument_count() noexcept { return remainingArguments; }

// spawnsan-cc and its kin: add SpawnSan to a command line, and hand it to Clang.
#include "instrumentation/driver/clang_command.h"
#include "instrumentation/driver/queries.h"
#include "instrumentation/driver/run_clang.h"

#include <cstdio>

int main(int argc, char **argv) {
  using namespace spawnsan::driver;
  if (argc > 1 && std::string_view(argv[1]).starts_with(kQueryOption))
    return printAnswer(argv[1] + kQueryOption.size(), {argv + 2, argv + argc});
  try {
    const Request request = parseRequest({argv + 1, argv + argc}, DEFAULT_MODE);
    const Arguments arguments = clangArguments(request);
    for (const std::string &warning : request.warnings)
      std::fprintf(stderr, DRIVER_NAME ": warning: %s\n", warning.c_str());
    if (request.links && modeNamed(request.modeName).checksAccesses)
      return linkForChecking(CLANG_PATH, arguments, request.output);
    becomeClang(CLANG_PATH, arguments);
  } catch (const std::exception &error) {
    std::fprintf(stderr, DRIVER_NAME ": error: %s\n", error.what());
    return 1;
  }
}

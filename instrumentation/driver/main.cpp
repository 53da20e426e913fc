// spawnsan-cc and spawnsan-c++: add SpawnSan to a command line, then become Clang.
#include "instrumentation/driver/clang_command.h"
#include "instrumentation/driver/queries.h"
#include "instrumentation/driver/response_files.h"

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <unistd.h>

int main(int argc, char **argv) {
  using namespace spawnsan::driver;
  if (argc > 1 && std::string_view(argv[1]).starts_with(kQueryOption))
    return printAnswer(argv[1] + kQueryOption.size(), {argv + 2, argv + argc});
  try {
    Arguments command{CLANG_PATH};
    append(command, fitSystemLimit(CLANG_PATH, clangArguments(parseRequest({argv + 1, argv + argc}))));
    execv(CLANG_PATH, toArgv(command).data());
    throw std::system_error(errno, std::generic_category(),
                            "cannot run " CLANG_PATH ", the Clang that this SpawnSan was built for");
  } catch (const std::exception &error) {
    std::fprintf(stderr, DRIVER_NAME ": error: %s\n", error.what());
    return 1;
  }
}

#include "instrumentation/driver/clang_command.h"

#include "instrumentation/driver/flags.h"

#include <stdexcept>

namespace spawnsan::driver {
namespace {

void refuseWhatCannotWork(const Request &request, const Mode &mode) {
  if (!request.unsupported.empty())
    throw std::runtime_error('\'' + request.unsupported.front() + "' is not supported; remove it");
  if (mode.checksAccesses && !request.unsupportedWhenChecking.empty())
    throw std::runtime_error('\'' + request.unsupportedWhenChecking.front() +
                             "' cannot be combined with race checking; remove it, or build with "
                             "-fspawnsan=serial");
  if (mode.switchesStacks && !request.unsupportedWhenStealing.empty())
    throw std::runtime_error('\'' + request.unsupportedWhenStealing.front() +
                             "' cannot be combined with work stealing; remove it, or build with "
                             "-fspawnsan=serial");
  if (request.linksStatically && mode.name != "serial")
    throw std::runtime_error(
        "a static link cannot include the runtime; remove the flag, or build with -fspawnsan=serial");
}

} // namespace

Arguments clangArguments(const Request &request) {
  const Mode &mode = modeNamed(request.modeName);
  refuseWhatCannotWork(request, mode);

  // A command that only assembles or links must still pass -Werror.
  Arguments arguments{"--start-no-unused-arguments"};
  append(arguments, compileFlags(mode));
  append(arguments, request.macros);
  arguments.emplace_back("--end-no-unused-arguments");
  if (request.links && !request.linksStatically) append(arguments, runtimeLinkFlags(mode));
  append(arguments, request.forClang);
  if (!request.links) return arguments;
  if (request.timesTheRun) append(arguments, benchmarkLinkFlags());
  append(arguments, supportLinkFlags());
  if (request.linksLibm) arguments.emplace_back("-lm");
  return arguments;
}

} // namespace spawnsan::driver

#include "detector/cli/running/compile.h"

#include "detector/cli/running/driver.h"
#include "detector/cli/running/process.h"

#include <algorithm>
#include <array>

namespace spawnsan::cli {
namespace {

struct Request {
  bool links;
  bool namesLanguage; ///< With -x, so an input may have any name.
  Arguments inputs;
};

Request requestOf(const Arguments &arguments) {
  const Arguments answer = askDriver("inputs", arguments);
  const bool links = answer.at(0) == "yes";
  const bool namesLanguage = answer.at(1) == "yes";
  return {links, namesLanguage, {answer.begin() + 2, answer.end()}};
}

void requireProgramSources(const Request &request, const std::string &firstArgument) {
  if (request.inputs.empty())
    throw std::runtime_error(
        '\'' + firstArgument +
        "' is not an option of this command, and there is no source file to compile with it");
  if (!request.namesLanguage && std::ranges::none_of(request.inputs, isCompilerInput))
    throw std::runtime_error('\'' + request.inputs.front() +
                             "' is not a source file; to run a command, put '--' before it");
  if (!request.links) throw std::runtime_error("these files and flags do not make a program that can be run");
}

} // namespace

bool isCompilerInput(const std::filesystem::path &file) {
  constexpr std::array kExtensions{".c", ".cc", ".cpp", ".cxx", ".c++", ".C",     ".cilk", ".i", ".ii",
                                   ".s", ".S",  ".h",   ".hh",  ".hpp", ".cilkh", ".o",    ".a", ".so"};
  return std::ranges::find(kExtensions, file.extension().string()) != kExtensions.end();
}

std::filesystem::path compileProgram(const Arguments &arguments, const std::filesystem::path &directory,
                                     const std::string &mode) {
  const Request request = requestOf(arguments);
  requireProgramSources(request, arguments.front());
  std::filesystem::path program = directory / std::filesystem::path(request.inputs.front()).stem();

  // The C driver takes each file's language from its name, so C and C++ can be mixed.
  Arguments command{driverPath(), "-O2"};
  append(command, arguments);
  append(command, {"-fspawnsan=" + mode, "-lstdc++", "-lm", "-o", program});
  const Ending ending = superviseProcess(command);
  if (ending.wasInterrupted) throw std::runtime_error("the compilation was interrupted");
  if (ending.status != 0) throw CompileError();
  return program;
}

} // namespace spawnsan::cli

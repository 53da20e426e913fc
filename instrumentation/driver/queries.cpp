#include "instrumentation/driver/queries.h"

#include "instrumentation/driver/flags.h"
#include "instrumentation/driver/request.h"

#include <cstdio>
#include <stdexcept>

namespace spawnsan::driver {
namespace {

Arguments answer(std::string_view question, const Request &request) {
  if (question == "compile-flags") return compileFlags(modeNamed(request.modeName));
  if (question == "link-flags") return linkFlagsForAnyPosition(modeNamed(request.modeName));
  if (question != "inputs") throw std::runtime_error("query '" + std::string(question) + "' is unknown");
  Arguments words{request.links ? "yes" : "no", request.namesLanguage ? "yes" : "no"};
  append(words, request.inputs);
  return words;
}

void print(const Arguments &words) {
  for (const std::string &word : words) std::fwrite(word.c_str(), 1, word.size() + 1, stdout);
}

} // namespace

int printAnswer(std::string_view question, const Arguments &arguments) {
  try {
    print(answer(question, parseRequest(arguments)));
    return 0;
  } catch (const std::runtime_error &error) {
    print({error.what()});
    return 1;
  }
}

} // namespace spawnsan::driver

#include "detector/check/intercept/unknown_calls.h"

#include "detector/check/checker.h"
#include "detector/process/loaded_files.h"

namespace spawnsan {
namespace {

struct Functions {
  std::set<std::string_view> called;
  std::set<std::string_view> instrumented;
};

Functions &functions() {
  static auto *const kFunctions = new Functions;
  return *kFunctions;
}

} // namespace

std::vector<std::string> describeUnknownCalls() {
  std::vector<std::string> lines;
  for (const std::string_view symbol : functions().called)
    if (!functions().instrumented.contains(symbol))
      lines.push_back("parallel code passed a pointer to " + demangle(std::string(symbol)) +
                      ", whose accesses are not checked");
  return lines;
}

} // namespace spawnsan

using namespace spawnsan;

constinit bool __spawnsan_lists_calls = false;

void __spawnsan_defines(const char *symbols) noexcept {
  if (!activeChecker || !activeChecker->options.verbose) return;
  __spawnsan_lists_calls = true;
  for (; *symbols != '\0'; symbols += std::strlen(symbols) + 1) functions().instrumented.insert(symbols);
}

void __spawnsan_calls(const char *symbol) noexcept {
  if (activeChecker && !activeChecker->detector.isIdle()) functions().called.insert(symbol);
}

#include "runtime/openmp/settings.h"

#include "runtime/abi/one_thread.h"
#include "runtime/strands/host.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string>

namespace spawnsan::openmp {
namespace {

/// The items of a list, in lower case and without blanks.
std::vector<std::string> itemsOf(const char *variable) {
  const char *value = std::getenv(variable);
  if (!value || *value == '\0') return {};
  std::vector<std::string> items(1);
  for (const unsigned char letter : std::string_view(value)) {
    if (letter == ',')
      items.emplace_back();
    else if (std::isspace(letter) == 0)
      items.back().push_back(static_cast<char>(std::tolower(letter)));
  }
  return items;
}

void ignoreValue() {
  strands::host::note("an OMP_ environment variable has an invalid value, which was ignored");
}

std::optional<int> countIn(std::string_view text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error == std::errc() && end == text.end() && count >= 0) return count;
  ignoreValue();
  return std::nullopt;
}

std::optional<int> countFrom(const char *variable) {
  const auto items = itemsOf(variable);
  return items.empty() ? std::nullopt : countIn(items.front());
}

bool says(const char *variable, std::string_view word) {
  const auto items = itemsOf(variable);
  return !items.empty() && items.front() == word;
}

Schedule scheduleFrom(const char *variable) {
  constexpr std::array kKinds{"static", "dynamic", "guided", "auto"};
  const auto items = itemsOf(variable);
  if (items.empty()) return {};
  const auto *const kind = std::ranges::find(kKinds, items.front().substr(items.front().find(':') + 1));
  if (kind == kKinds.end()) {
    ignoreValue();
    return {};
  }
  return {static_cast<Schedule::Kind>(kind - kKinds.begin() + 1),
          items.size() > 1 ? countIn(items[1]).value_or(0) : 0, items.front().starts_with("monotonic")};
}

std::size_t sizeFrom(const char *variable) {
  const auto items = itemsOf(variable);
  if (items.empty() || items.front().empty()) return 0;
  std::string_view digits = items.front();
  const std::size_t unit = std::string_view("bkmg").find(digits.back());
  if (unit == std::string_view::npos) return static_cast<std::size_t>(countIn(digits).value_or(0)) << 10;
  digits.remove_suffix(1);
  return static_cast<std::size_t>(countIn(digits).value_or(0)) << (10 * unit);
}

/// The environment cannot turn checking off by asking for one member.
unsigned teamOf(unsigned asked) { return asked < kLeastTeam ? kUsualTeam : asked; }

Environment readEnvironment() {
  Environment read;
  for (const std::string &item : itemsOf("OMP_NUM_THREADS"))
    if (const auto threads = countIn(item)) read.threadsByLevel.push_back(*threads);
  if (!read.threadsByLevel.empty())
    read.settings.threads = read.threadsByLevel.front() = teamOf(read.threadsByLevel.front());
  read.settings.threadLimit = std::max<int>(countFrom("OMP_THREAD_LIMIT").value_or(INT_MAX), kLeastTeam);
  read.settings.maxActiveLevels =
      countFrom("OMP_MAX_ACTIVE_LEVELS").value_or(says("OMP_NESTED", "false") ? 1 : INT_MAX);
  read.settings.schedule = scheduleFrom("OMP_SCHEDULE");
  read.settings.isDynamic = says("OMP_DYNAMIC", "true");
  read.teams = teamOf(countFrom("OMP_NUM_TEAMS").value_or(0));
  read.teamsThreadLimit = countFrom("OMP_TEAMS_THREAD_LIMIT").value_or(0);
  // Checked frames are larger.
  read.stackSize += 2 * sizeFrom("OMP_STACKSIZE");
  read.allowsCancellation = says("OMP_CANCELLATION", "true");
  if (std::getenv(kOneThreadVariable)) {
    read.threadsByLevel.clear();
    read.settings.threads = read.settings.threadLimit = read.teamsThreadLimit = 1;
    read.teams = 1;
    strands::host::cannotCheck("teams of one thread, which SPAWNSAN_ONE_THREAD asks for");
  }
  return read;
}

} // namespace

Environment &environment() {
  static auto *const kEnvironment = new Environment(readEnvironment());
  return *kEnvironment;
}

} // namespace spawnsan::openmp

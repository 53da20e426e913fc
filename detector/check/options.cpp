#include "detector/check/options.h"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace spawnsan {
namespace {

struct Switch {
  std::string_view name;
  bool Options::*field;
};

constexpr std::array kSwitches{Switch{"strict", &Options::strict}, Switch{"verbose", &Options::verbose},
                               Switch{"halt_on_error", &Options::halts},
                               Switch{"trap_on_error", &Options::traps}};

/// As in ThreadSanitizer's options, either kind of quote keeps separators in a word.
std::vector<std::string> splitWords(std::string_view text) {
  std::vector<std::string> words(1);
  char quote = '\0';
  for (const char character : text) {
    if (quote != '\0' ? character == quote : character == '"' || character == '\'')
      quote = quote != '\0' ? '\0' : character;
    else if (quote == '\0' && std::string_view(":, \t\r\n").find(character) != std::string_view::npos)
      words.emplace_back();
    else
      words.back() += character;
  }
  if (quote != '\0') throw std::runtime_error("SPAWNSAN_OPTIONS has a quote that is not closed");
  std::erase(words, "");
  return words;
}

void applyWord(const std::string &word, Options &options) {
  const std::string name = word.substr(0, word.find('='));
  const std::string value = word.substr(std::min(name.size() + 1, word.size()));
  const auto *const chosen = std::ranges::find(kSwitches, name, &Switch::name);
  if (chosen != kSwitches.end() && (word == name || value == "1" || value == "0")) {
    options.*chosen->field = value != "0";
  } else if (name == "suppressions") {
    std::ranges::move(report::readRules(value), std::back_inserter(options.rules));
  } else if (name == "baseline") {
    options.baseline = report::readBaseline(value);
  } else {
    std::string known;
    for (const Switch &each : kSwitches) known += std::string(each.name) + ", ";
    throw std::runtime_error("SPAWNSAN_OPTIONS takes " + known +
                             "suppressions=FILE and baseline=FILE, not '" + word + '\'');
  }
}

} // namespace

Options parseOptions(std::string_view words) {
  Options options;
  for (const std::string &word : splitWords(words)) applyWord(word, options);
  return options;
}

} // namespace spawnsan

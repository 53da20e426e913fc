#include "detector/check/options.h"

#include "detector/report/settings.h"
#include "detector/report/trusted_files.h"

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
                               Switch{"trap_on_error", &Options::traps},
                               Switch{"every_pair", &Options::findsEveryPair}};

void applyWord(const std::string &word, const report::FileCopies &files, Options &options) {
  const std::string name = word.substr(0, word.find('='));
  const std::string value = word.substr(std::min(name.size() + 1, word.size()));
  const auto *const chosen = std::ranges::find(kSwitches, name, &Switch::name);
  if (chosen != kSwitches.end() && (word == name || value == "1" || value == "0")) {
    options.*chosen->field = value != "0";
  } else if (name == "suppressions") {
    std::ranges::move(report::readRules(value, files), std::back_inserter(options.rules));
    std::ranges::move(report::readTrustedFiles(value, files), std::back_inserter(options.trusted));
  } else if (name == "baseline") {
    options.baseline = report::readBaseline(value, files);
  } else {
    std::string known;
    for (const Switch &each : kSwitches) known += std::string(each.name) + ", ";
    throw std::runtime_error("SPAWNSAN_OPTIONS takes " + known +
                             "suppressions=FILE and baseline=FILE, not '" + word + '\'');
  }
}

} // namespace

Options chooseOptions(std::string_view fromCommand) {
  report::Settings settings = report::decodeSettings(fromCommand);
  settings.addEnvironment();
  Options options;
  for (const std::string &word : settings.words) applyWord(word, settings.files, options);
  return options;
}

} // namespace spawnsan

#include "detector/report/settings.h"

#include "detector/report/files.h"
#include "detector/report/journal_format.h"

#include <cstdlib>

namespace spawnsan::report {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, words, files)

namespace {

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

} // namespace

void Settings::addEnvironment() {
  const char *text = std::getenv(kOptionsVariable);
  for (std::string &word : splitWords(text ? text : "")) {
    std::erase(words, word);
    words.push_back(std::move(word));
  }
}

void Settings::copyFiles() {
  for (const std::string &word : words) {
    if (!word.starts_with("suppressions=") && !word.starts_with("baseline=")) continue;
    const std::string path = word.substr(word.find('=') + 1);
    if (std::optional<std::string> bytes = readRegularFile(path)) files[path] = std::move(*bytes);
  }
}

// Paths need not be UTF-8, so they cannot be the keys of a JSON object.
using Encoded = std::pair<std::vector<std::string>, std::vector<std::pair<std::string, std::string>>>;

std::string encodeSettings(const Settings &settings) {
  return encodeRecord(Encoded{settings.words, {settings.files.begin(), settings.files.end()}});
}

Settings decodeSettings(std::string_view text) {
  if (text.empty()) return {};
  try {
    const auto [words, files] = decodeRecord(text).get<Encoded>();
    return {words, {files.begin(), files.end()}};
  } catch (const nlohmann::json::exception &) {
    throw std::runtime_error("'spawnsan check' is from another version of SpawnSan");
  }
}

} // namespace spawnsan::report

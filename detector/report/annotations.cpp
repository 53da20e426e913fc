#include "detector/report/escaping.h"
#include "detector/report/formats.h"
#include "detector/report/paths.h"
#include "detector/report/terminal.h"
#include "detector/report/text.h"
#include "detector/report/wording.h"

#include <span>

namespace spawnsan::report {
namespace {

// GitHub drops the annotations of a step beyond this many of each level, and cuts or refuses longer texts.
constexpr std::size_t kMaxOfEachLevel = 10;
constexpr std::size_t kMaxTitle = 255;
constexpr std::size_t kMaxMessage = 4096;

/// Counts bytes, which are never fewer than GitHub's characters.
std::string cutTo(std::size_t limit, const std::string &text) {
  constexpr std::string_view kEllipsis = "...";
  if (text.size() <= limit) return text;
  std::size_t end = limit - kEllipsis.size();
  while ((text[end] & 0xC0) == 0x80) --end; // Not inside a character.
  return text.substr(0, end).append(kEllipsis);
}

/// Leaves room for one that counts the rest.
template <class T> std::span<const T> shownOf(const std::vector<T> &findings) {
  return std::span(findings).first(findings.size() <= kMaxOfEachLevel ? findings.size()
                                                                      : kMaxOfEachLevel - 1);
}

bool endsMessage(char byte) { return byte == '%' || byte == '\r' || byte == '\n'; }
bool endsProperty(char byte) { return endsMessage(byte) || byte == ':' || byte == ','; }

std::string command(const std::string &level, const std::string &place, const std::string &title,
                    const std::string &message) {
  return "::" + level + ' ' + place + "title=" + percentEncode(cutTo(kMaxTitle, title), endsProperty) +
         "::" + percentEncode(cutTo(kMaxMessage, message), endsMessage) + '\n';
}

std::string placeOf(const SourcePosition &position, const std::string &root) {
  if (position.file.empty() || position.line == 0) return {};
  return "file=" + percentEncode(printable(repositoryPath(position, root).string()), endsProperty) +
         ",line=" + std::to_string(position.line) + ',';
}

template <class T>
std::string commandForRest(const std::string &level, const std::vector<T> &findings,
                           const std::string &noun) {
  const std::size_t rest = findings.size() - shownOf(findings).size();
  if (rest == 0) return {};
  return command(level, "", "SpawnSan: " + std::to_string(rest) + " more " + noun,
                 "GitHub shows no more annotations than these. The step's log has the full report.");
}

} // namespace

std::string renderAnnotations(const Report &report) {
  std::string commands;
  const std::vector<Cause> causes = causesOf(report);
  for (const Cause &cause : shownOf(causes)) {
    const Explanation explanation = explain(cause.clearest());
    const std::string title = "SpawnSan: " + explanation.title;
    const std::string text = renderCause(cause, /*colour=*/false);
    const std::size_t bodyStart = text.find('\n') + 1;
    const std::string body = text.substr(bodyStart, text.find_last_not_of('\n') + 1 - bodyStart);
    // A pull request shows annotations beside the lines that it changed, which may be either of the two.
    const std::string first = placeOf(explanation.first.position, report.sourceRoot);
    const std::string second = placeOf(explanation.second.position, report.sourceRoot);
    commands += command("error", first, title, body);
    if (second != first) commands += command("notice", second, title, body);
  }
  for (const std::string &gap : shownOf(report.gaps))
    commands += command("warning", "", "SpawnSan: the run is incomplete", printable(gap));
  return commands + commandForRest("error", causes, "causes of races") +
         commandForRest("warning", report.gaps, "warnings");
}

} // namespace spawnsan::report

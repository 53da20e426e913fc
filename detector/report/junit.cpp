#include "detector/report/formats.h"
#include "detector/report/markup.h"
#include "detector/report/paths.h"
#include "detector/report/race_id.h"
#include "detector/report/text.h"
#include "detector/report/wording.h"

namespace spawnsan::report {
namespace {

std::string attribute(const std::string &name, const std::string &value) {
  return Attribute(name, value).text;
}

std::string outcome(const std::string &kind, const std::string &message, const std::string &details) {
  return textElement(kind, {{"message", message}}, details);
}

std::string testCase(const std::string &name, const std::string &place, const std::string &content) {
  return "    <testcase" + attribute("classname", "SpawnSan") + attribute("name", name) + place + '>' +
         content + "</testcase>\n";
}

std::string testCaseFor(const Cause &cause, const std::string &root) {
  const Race &race = cause.clearest();
  const Explanation explanation = explain(race);
  const SourcePosition &position = explanation.first.position;
  const std::string place = position.file.empty()
                                ? ""
                                : attribute("file", printable(repositoryPath(position, root).string())) +
                                      attribute("line", std::to_string(position.line));
  return testCase(explanation.title + " [" + raceId(race) + ']', place,
                  race.isSuppressed()
                      ? outcome("skipped", "suppressed by " + describeSuppression(race.suppression), "")
                      : outcome("failure", describeInOneLine(cause), renderCause(cause, /*colour=*/false)));
}

} // namespace

std::string renderJunit(const Report &report) {
  std::string cases;
  const std::vector<Cause> causes = causesOf(report);
  for (const Cause &cause : causes) cases += testCaseFor(cause, report.sourceRoot);
  for (const Race &race : report.suppressed) cases += testCaseFor({{&race}}, report.sourceRoot);
  const std::string summary = renderSummary(report, /*colour=*/false);
  cases += testCase("the run is complete", "",
                    report.gaps.empty() ? "" : outcome("error", printable(report.gaps.front()), summary));

  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite" +
         attribute("name", "SpawnSan") +
         attribute("tests", std::to_string(causes.size() + report.suppressed.size() + 1)) +
         attribute("failures", std::to_string(causes.size())) +
         attribute("errors", report.gaps.empty() ? "0" : "1") +
         attribute("skipped", std::to_string(report.suppressed.size())) + ">\n" + cases + "    <system-out>" +
         escapeMarkup(summary) + "</system-out>\n  </testsuite>\n</testsuites>\n";
}

} // namespace spawnsan::report

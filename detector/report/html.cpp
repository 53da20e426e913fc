#include "detector/report/call_chain.h"
#include "detector/report/excerpt.h"
#include "detector/report/formats.h"
#include "detector/report/markup.h"
#include "detector/report/paths.h"
#include "detector/report/race_id.h"
#include "detector/report/terminal.h"
#include "detector/report/wording.h"

#include <algorithm>

namespace spawnsan::report {
namespace {

constexpr unsigned kLinesAroundAccess = 4;
constexpr unsigned kLinesAroundContext = 1;

constexpr const char *kStyle = R"(<style>
:root { color-scheme: light dark; --bad: #b3261e; --good: #1a7f37; --doubt: #8a5a00; --rule: #8885; }
@media (prefers-color-scheme: dark) { :root { --bad: #ff8a80; --good: #57d977; --doubt: #f0c05a; } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 90rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.15rem; } h3 { font-size: 1rem; margin: 0; }
.race h1, .caret { color: var(--bad); } .clean h1 { color: var(--good); } .incomplete h1, .warning { color: var(--doubt); }
section { border-top: 1px solid var(--rule); margin-top: 2rem; }
.pair { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 1rem; margin-bottom: 1rem; }
@media (max-width: 50rem) { .pair { grid-template-columns: minmax(0, 1fr); } }
.cause { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: 1rem; margin: 1rem 0; }
ins { background: #2ea0432b; text-decoration: none; } del { background: #f443362b; }
article, aside { border: 1px solid var(--rule); border-radius: 6px; padding: .75rem; }
code, pre { font: 13px/1.45 ui-monospace, monospace; } pre { overflow-x: auto; margin: .5rem 0 0; }
.source > * { display: block; min-width: max-content; }
.source > ::before { content: attr(data-line); display: inline-block; width: 5ch; margin-right: 2ch; text-align: right; opacity: .65; }
mark { background: #f443362b; color: inherit; }
.chain { border-top: 1px solid var(--rule); padding-top: .5rem; white-space: pre-wrap; }
</style>
)";

std::string renderSource(const SourcePosition &position, unsigned around) {
  const SourceText source(position);
  if (!source.at(position.line)) return element("p", {}, "The source is not available.");
  std::string rows;
  for (unsigned number = position.line - std::min(position.line - 1, around);
       number <= position.line + around; ++number) {
    const bool isTheLine = number == position.line;
    const std::optional<SourceLine> line = source.at(number, isTheLine ? position.column : 0);
    if (!line) break;
    const ShownLine shown = show(*line);
    rows += textElement(isTheLine ? "mark" : "span", {{"data-line", std::to_string(number)}}, shown.text);
    if (isTheLine && position.column != 0)
      rows += element("span", {{"class", "caret"}, {"aria-hidden", "true"}},
                      std::string(shown.caretColumn, ' ') + '^');
  }
  return element("pre", {{"class", "source"}, {"tabindex", "0"}}, rows);
}

std::string renderRemark(const Remark &remark, unsigned around) {
  const std::string chain = renderCallChain(remark.stack, /*indent=*/"");
  return element("article", {},
                 textElement("h3", {}, remark.message) +
                     textElement("code", {}, renderPosition(remark.position)) +
                     renderSource(remark.position, around) +
                     (chain.empty() ? "" : textElement("pre", {{"class", "chain"}}, chain))) +
         '\n';
}

/// The lines that the edit takes out and puts in, between their neighbours.
std::string renderEdit(const Edit &edit) {
  const SourceText source(edit.start);
  const auto row = [&](const char *name, unsigned number) {
    const std::optional<SourceLine> line = source.at(number);
    return line ? textElement(name, {{"data-line", std::to_string(number)}}, show(*line).text) : "";
  };
  const bool addsLines = edit.end.column == 1 && edit.text.ends_with('\n');
  const unsigned next = edit.end.line + (addsLines ? 0 : 1);
  std::string rows = row("span", edit.start.line - 1);
  for (unsigned number = edit.start.line; number < next; ++number) rows += row("del", number);
  const std::string text =
      addsLines ? edit.text
                : source.at(edit.start.line, edit.start.column).value_or(SourceLine{}).before + edit.text +
                      source.at(edit.end.line, edit.end.column).value_or(SourceLine{}).rest;
  for (const std::string_view line : splitLines(text))
    rows += textElement("ins", {{"data-line", "+"}}, show({"", std::string(line)}).text);
  return element("pre", {{"class", "source"}, {"tabindex", "0"}}, rows + row("span", next));
}

std::string renderPatch(const Remedy &remedy, const Remark &hint) {
  std::string edits;
  for (const Edit &edit : remedy.edits) edits += renderEdit(edit);
  return element("aside", {},
                 textElement("h3", {}, hint.message) +
                     textElement("code", {}, renderPosition(hint.position)) + edits);
}

std::string renderOtherRaces(const Cause &cause, const std::string &extent) {
  if (extent.empty()) return {};
  std::string items;
  for (const Race *race : cause.races) items += textElement("li", {}, describeInOneLine(*race));
  return element("details", {}, textElement("summary", {}, extent) + element("ul", {}, items));
}

std::string renderSection(const Cause &cause, const std::string &id, const std::string &anchor) {
  const Explanation explanation = explain(cause);
  std::string context;
  for (const Remark &remark : explanation.context) context += renderRemark(remark, kLinesAroundContext);
  if (explanation.hint) context += renderPatch(cause.remedies.front(), *explanation.hint);
  const std::string accesses = renderRemark(explanation.first, kLinesAroundAccess) +
                               renderRemark(explanation.second, kLinesAroundAccess);
  return element("section", {{"id", anchor}},
                 textElement("h2", {}, explanation.title + " [" + id + ']') +
                     renderOtherRaces(cause, explanation.extent) +
                     element("div", {{"class", "cause"}}, context) +
                     element("div", {{"class", "pair"}}, accesses) +
                     (explanation.advice.empty() ? "" : textElement("p", {}, explanation.advice))) +
         '\n';
}

std::string renderSuppressed(const std::vector<Race> &races) {
  if (races.empty()) return {};
  std::string items;
  for (const Race &race : races)
    items += textElement(
        "li", {}, describeInOneLine(race) + "; suppressed by " + describeSuppression(race.suppression));
  return element("details", {}, element("summary", {}, "Suppressed races") + element("ul", {}, items)) + '\n';
}

const char *classOf(Verdict verdict) {
  if (verdict == Verdict::Race) return "race";
  return verdict == Verdict::Clean ? "clean" : "incomplete";
}

} // namespace

std::string renderHtml(const Report &original) {
  const Report report = withRepositoryPaths(original);
  std::string contents;
  std::string sections;
  const std::vector<Cause> causes = causesOf(report);
  for (std::size_t index = 0; index < causes.size(); ++index) {
    const Race &asGiven = original.races[&causes[index].clearest() - report.races.data()];
    const std::string anchor = "race-" + std::to_string(index + 1);
    contents +=
        element("li", {}, textElement("a", {{"href", '#' + anchor}}, describeInOneLine(causes[index])));
    sections += renderSection(causes[index], raceId(asGiven), anchor);
  }
  std::string notes;
  for (const std::string &gap : report.gaps)
    notes += textElement("p", {{"class", "warning"}}, "Warning: " + printable(gap));
  for (const std::string &note : closingNotes(report)) notes += textElement("p", {}, "Note: " + note);

  const std::string title = "SpawnSan: " + describeVerdict(report, causes.size());
  const std::string header = textElement("h1", {}, title) + element("ol", {}, contents) + notes +
                             renderSuppressed(report.suppressed);
  return kPageStart + textElement("title", {}, title) + '\n' + kStyle +
         element("header", {{"class", classOf(report.verdict())}}, header) + '\n' +
         element("main", {}, sections) + "\n</html>\n";
}

} // namespace spawnsan::report

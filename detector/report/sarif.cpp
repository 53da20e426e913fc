#include "detector/report/call_chain.h"
#include "detector/report/encoding.h"
#include "detector/report/escaping.h"
#include "detector/report/excerpt.h"
#include "detector/report/formats.h"
#include "detector/report/paths.h"
#include "detector/report/terminal.h"
#include "detector/report/wording.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <nlohmann/json.hpp>
#include <span>

namespace spawnsan::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char *kRuleId = "determinacy-race";
constexpr const char *kRootId = "%SRCROOT%";

// GitHub rejects a file with more results, or one above 10 MB once compressed. Keeping the text below that
// size needs no compressor. It shows 1,000 steps of a result's two call chains.
constexpr std::size_t kMaxResults = 25'000;
constexpr std::size_t kMaxBytes = 9'900'000;
constexpr std::size_t kMaxFrames = 500;

bool isReservedInUri(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) == 0 &&
         std::string_view("-._~/").find(byte) == std::string_view::npos;
}

/// In a message, brackets would make a link (SARIF 3.11.6) and braces a placeholder (3.11.5).
std::string literal(const std::string &text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '[' || character == ']' || character == '\\') escaped += '\\';
    if (character == '{' || character == '}') escaped += character;
    escaped += character;
  }
  return escaped;
}

Json message(const std::string &text) { return {{"text", literal(text)}}; }

Json regionAt(const SourcePosition &position) {
  Json region{{"startLine", position.line}};
  if (position.column == 0) return region;
  const std::optional<SourceLine> line = SourceText(position).at(position.line, position.column);
  region["startColumn"] = line ? charactersOf(line->before).size() + 1 : position.column;
  return region;
}

Json toolDescription() {
  const Json rule{
      {"id", kRuleId},
      {"name", "DeterminacyRace"},
      {"shortDescription", message("Determinacy race")},
      {"fullDescription",
       message("Two logically parallel accesses to the same byte, at least one of them a write.")},
      {"help", message("Make one access wait for the other, give each its own memory, or combine the updates "
                       "with a reduction.")},
      {"defaultConfiguration", {{"level", "error"}}}};
  return {{"driver",
           {{"name", "SpawnSan"}, {"semanticVersion", SPAWNSAN_VERSION}, {"rules", Json::array({rule})}}}};
}

Json invocationOf(const Report &report) {
  Json notifications = Json::array();
  for (const std::string &gap : report.gaps)
    notifications.push_back({{"level", "warning"}, {"message", message(printable(gap))}});
  for (const std::string &note : closingNotes(report))
    notifications.push_back({{"level", "note"}, {"message", message(note)}});
  return {{"executionSuccessful", report.gaps.empty()}, {"toolExecutionNotifications", notifications}};
}

class ResultWriter {
public:
  explicit ResultWriter(std::string root) : root_(std::move(root)) {}

  Json resultFor(const Cause &cause) {
    const Race &race = cause.clearest();
    const Explanation explanation = explain(cause);
    const Remark &first = explanation.first;
    const Remark &second = explanation.second;
    Json related = Json::array({locationAt(second.position, second.message)});
    for (const Remark &remark : explanation.context)
      related.push_back(locationAt(remark.position, remark.message));
    for (std::size_t index = 0; index < related.size(); ++index) related[index]["id"] = index + 1;

    const std::string text = "Determinacy " +
                             literal(explanation.title + ": " + first.message + "; " + second.message) +
                             " at [" + literal(renderPosition(second.position)) + "](1)." +
                             (explanation.extent.empty() ? "" : ' ' + literal(explanation.extent) + '.');
    const std::string fingerprint = race.fingerprint + ':' + std::to_string(++occurrences_[race.fingerprint]);
    std::uint64_t count = 0;
    for (const Race *each : cause.races) count += each->count;
    Json result{{"ruleId", kRuleId},
                {"ruleIndex", 0},
                {"level", "error"},
                {"message", {{"text", text}}},
                {"locations", Json::array({locationAt(first.position, first.message)})},
                {"relatedLocations", related},
                {"partialFingerprints", {{"spawnsanRace/v1", fingerprint}}},
                {"occurrenceCount", count}};
    if (explanation.hint)
      result["fixes"] = Json::array({fixFor(cause.remedies.front(), explanation.hint->message)});
    return result;
  }

  /// More members for the race's result.
  [[nodiscard]] Json callChainsOf(const Race &race) const {
    const Explanation explanation = explain(race);
    Json chains{{"stacks", Json::array({stackOf(explanation.first), stackOf(explanation.second)})}};
    // GitHub shows code flows and not stacks.
    chains["codeFlows"][0]["threadFlows"] =
        Json::array({flowTo(explanation.first), flowTo(explanation.second)});
    return chains;
  }

private:
  [[nodiscard]] Json artifactAt(const SourcePosition &position) const {
    const std::filesystem::path path = repositoryPath(position, root_);
    const std::string uri = percentEncode(path.string(), isReservedInUri);
    return path.is_absolute() ? Json{{"uri", "file://" + uri}} : Json{{"uri", uri}, {"uriBaseId", kRootId}};
  }

  /// A fix has one change for each file (SARIF 3.55.3).
  [[nodiscard]] Json fixFor(const Remedy &remedy, const std::string &description) const {
    std::map<std::string, Json> byFile;
    for (const Edit &edit : remedy.edits) {
      Json region = regionAt(edit.start);
      region["endLine"] = edit.end.line;
      region["endColumn"] = regionAt(edit.end)["startColumn"];
      Json &change = byFile[repositoryPath(edit.start, root_)];
      change["artifactLocation"] = artifactAt(edit.start);
      change["replacements"].push_back(
          {{"deletedRegion", region}, {"insertedContent", {{"text", toUtf8(edit.text)}}}});
    }
    Json fix{{"description", message(description)}};
    for (const auto &[file, change] : byFile) fix["artifactChanges"].push_back(change);
    return fix;
  }

  [[nodiscard]] Json locationAt(const SourcePosition &position, const std::string &text) const {
    Json location{{"message", message(text)}};
    if (position.file.empty()) return location;
    Json &physical = location["physicalLocation"];
    physical["artifactLocation"] = artifactAt(position);
    if (position.line != 0) physical["region"] = regionAt(position);
    return location;
  }

  [[nodiscard]] Json stepAt(const Frame &frame) const {
    const std::string text = "in " + printable(frame.function) + labelFor(frame.construct);
    Json location = locationAt(frame.position, text);
    location["logicalLocations"][0] = {{"fullyQualifiedName", toUtf8(frame.function)}, {"kind", "function"}};
    return {{"location", location}};
  }

  [[nodiscard]] Json stackOf(const Remark &access) const {
    Json frames = Json::array();
    for (const Frame &frame : std::span(access.stack).first(std::min(access.stack.size(), kMaxFrames)))
      frames.push_back(stepAt(frame));
    return {{"message", message(access.message)}, {"frames", frames}};
  }

  /// From `main` inwards.
  [[nodiscard]] Json flowTo(const Remark &access) const {
    Json steps = stackOf(access)["frames"];
    std::reverse(steps.begin(), steps.end());
    if (steps.empty()) steps.push_back({{"location", locationAt(access.position, access.message)}});
    return {{"message", message(access.message)}, {"locations", steps}};
  }

  std::string root_;
  std::map<std::string, unsigned> occurrences_;
};

/// Causes come before call chains when room is short. A notification says what was left out.
void addResults(Json &run, const Report &report) {
  std::size_t bytes = run.dump().size();
  const auto fits = [&](const Json &part) {
    const std::size_t total = bytes + part.dump().size() + 1;
    if (total <= kMaxBytes) bytes = total;
    return total <= kMaxBytes;
  };
  ResultWriter writer(report.sourceRoot);
  Json &results = run["results"];
  const std::vector<Cause> causes = causesOf(report);
  for (const Cause &cause : std::span(causes).first(std::min(causes.size(), kMaxResults))) {
    Json result = writer.resultFor(cause);
    if (!fits(result)) break;
    results.push_back(std::move(result));
  }
  std::size_t whole = 0;
  for (; whole < results.size(); ++whole) {
    const Json chains = writer.callChainsOf(causes[whole].clearest());
    if (!fits(chains)) break;
    results[whole].update(chains);
  }
  if (whole == causes.size()) return;
  const std::string note = "to stay within GitHub's limits, this file has " + std::to_string(results.size()) +
                           " of " + std::to_string(causes.size()) + " causes, and call chains for " +
                           std::to_string(whole) + "; --json has them all";
  run["invocations"][0]["toolExecutionNotifications"].push_back(
      {{"level", "note"}, {"message", message(note)}});
}

} // namespace

std::string renderSarif(const Report &report) {
  Json run{{"tool", toolDescription()},
           {"invocations", Json::array({invocationOf(report)})},
           {"columnKind", "unicodeCodePoints"},
           {"results", Json::array()}};
  const std::filesystem::path root = std::filesystem::path(report.sourceRoot) / "";
  run["originalUriBaseIds"][kRootId]["uri"] = "file://" + percentEncode(root.string(), isReservedInUri);
  addResults(run, report);
  const Json log{
      {"$schema",
       "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", Json::array({run})}};
  return log.dump(2) + '\n';
}

} // namespace spawnsan::report

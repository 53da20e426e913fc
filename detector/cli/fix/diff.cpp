#include "detector/cli/fix/diff.h"

#include <algorithm>
#include <span>

namespace spawnsan::cli {
namespace {

constexpr std::size_t kContextLines = 3;

struct Row {
  char sign;
  std::string text;
};

std::vector<Row> rowsOf(const PatchedFile &file) {
  std::vector<Row> rows;
  for (std::size_t index = 0; index < file.originalLines().size(); ++index) {
    const std::string &old = file.originalLines()[index];
    const std::vector<std::string> lines = linesOf(file.replacements()[index]);
    const bool isKept = !lines.empty() && lines.back() == old;
    if (!isKept) rows.push_back({'-', old});
    for (const std::string &line : lines) rows.push_back({'+', line});
    if (isKept) rows.back().sign = ' ';
  }
  return rows;
}

/// The lines of one side: those that do not have the other's sign.
std::string rangeOf(std::span<const Row> before, std::span<const Row> hunk, char otherSign) {
  const auto count = [&](std::span<const Row> rows) {
    return rows.size() - std::ranges::count(rows, otherSign, &Row::sign);
  };
  return std::to_string(count(before) + 1) + ',' + std::to_string(count(hunk));
}

std::string renderHunks(std::span<const Row> rows) {
  std::string text;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (rows[index].sign == ' ') continue;
    const std::size_t first = index - std::min(index, kContextLines);
    for (std::size_t next = index; next < rows.size() && next <= index + (2 * kContextLines) + 1; ++next)
      if (rows[next].sign != ' ') index = next;
    const std::span<const Row> hunk =
        rows.first(std::min(index + kContextLines + 1, rows.size())).subspan(first);
    text += "@@ -" + rangeOf(rows.first(first), hunk, '+') + " +" + rangeOf(rows.first(first), hunk, '-') +
            " @@\n";
    for (const Row &row : hunk)
      text += row.sign + row.text + (row.text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  }
  return text;
}

/// As a C string, if it has a byte that would end or garble it.
std::string quotedForGit(const std::string &path) {
  std::string escaped;
  for (const unsigned char byte : path) {
    if (byte >= ' ' && byte != '"' && byte != '\\')
      escaped += static_cast<char>(byte);
    else
      escaped += '\\' + std::to_string(byte / 64) + std::to_string(byte / 8 % 8) + std::to_string(byte % 8);
  }
  return escaped == path && path.find(' ') == std::string::npos ? path : '"' + escaped + '"';
}

std::string renderHeader(const std::string &name) {
  const std::string before = quotedForGit("a/" + name);
  const std::string after = quotedForGit("b/" + name);
  return "diff --git " + before + ' ' + after + "\n--- " + before + "\n+++ " + after + '\n';
}

} // namespace

std::string renderDiff(const Patch &patch, const std::filesystem::path &root) {
  std::string diff;
  for (const auto &[path, file] : patch)
    diff += renderHeader(path.lexically_relative(root)) + renderHunks(rowsOf(file));
  return diff;
}

} // namespace spawnsan::cli

#include "detector/report/excerpt.h"

#include "detector/report/encoding.h"
#include "detector/report/terminal.h"

namespace spawnsan::report {
namespace {

constexpr std::size_t kTabStop = 8;
constexpr std::size_t kGutterWidth = 5;
constexpr std::size_t kContextColumns = 120; ///< On each side of the caret; generated lines can be huge.

/// Expands `bytes`, which start at terminal column `column`.
std::vector<Glyph> layOut(std::string_view bytes, std::size_t &column) {
  std::vector<Glyph> glyphs;
  for (const char32_t code : charactersOf(bytes)) {
    const std::size_t toTabStop = kTabStop - (column % kTabStop);
    glyphs.push_back(code == '\t' ? Glyph{std::string(toTabStop, ' '), toTabStop} : glyphFor(code));
    column += glyphs.back().width;
  }
  return glyphs;
}

} // namespace

ShownLine show(const SourceLine &line) {
  std::size_t column = 0;
  std::vector<Glyph> before = layOut(line.before, column);
  std::vector<Glyph> after = layOut(line.rest, column);
  const Glyph ellipsis{"...", 3};
  if (before.size() > kContextColumns) {
    before.erase(before.begin(), before.end() - kContextColumns);
    before.front() = ellipsis;
  }
  if (after.size() > kContextColumns) {
    after.resize(kContextColumns);
    after.back() = ellipsis;
  }

  ShownLine shown;
  for (const Glyph &glyph : before) {
    shown.text += glyph.text;
    shown.caretColumn += glyph.width;
  }
  for (const Glyph &glyph : after) shown.text += glyph.text;
  return shown;
}

std::string renderPosition(const SourcePosition &position) {
  if (position.file.empty()) return "<unknown>";
  std::string text = printable(position.file);
  if (position.line == 0) return text;
  text += ':' + std::to_string(position.line);
  return position.column == 0 ? text : text + ':' + std::to_string(position.column);
}

std::string renderExcerpt(const SourcePosition &position, bool colour) {
  const std::optional<SourceLine> line = SourceText(position).at(position.line, position.column);
  if (!line) return {};
  const ShownLine shown = show(*line);

  std::string number = std::to_string(position.line);
  if (number.size() < kGutterWidth) number.insert(0, kGutterWidth - number.size(), ' ');
  std::string excerpt = number + " | " + shown.text + '\n';
  if (position.column != 0)
    excerpt += std::string(number.size(), ' ') + " | " + std::string(shown.caretColumn, ' ') +
               styled("^", Style::Good, colour) + '\n';
  return excerpt;
}

} // namespace spawnsan::report

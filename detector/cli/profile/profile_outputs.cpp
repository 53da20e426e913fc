#include "detector/cli/profile/profile_outputs.h"

#include "detector/cli/output_names.h"
#include "detector/cli/profile/graphviz.h"

namespace spawnsan::cli {
namespace {

/// The rest of the page is worth having without Graphviz, and says that it is missing.
std::string renderPage(const span::Analysis &analysis) {
  std::string svg;
  try {
    if (analysis.dag) svg = drawGraph(span::renderDot(*analysis.dag), "svg");
  } catch (const std::runtime_error &) {
    return span::renderHtml(analysis, "");
  }
  return span::renderHtml(analysis, svg.erase(0, svg.find("<svg")));
}

ProfileOutputs::Renderer dagRenderer(const std::filesystem::path &file) {
  const std::string extension = file.extension();
  const bool isDot = extension == ".dot" || extension == ".gv";
  if (!isDot && extension != ".svg" && extension != ".pdf" && extension != ".png")
    throw std::runtime_error("the name for --dag must end in .svg, .pdf, .png, .dot or .gv");
  return [=](const span::Analysis &analysis) {
    if (!analysis.dag)
      throw std::runtime_error("a DAG is drawn only of one Cilk process with at most " +
                               std::to_string(span::kMostSteps) + " strands; use a smaller input");
    const std::string graph = span::renderDot(*analysis.dag);
    return isDot ? graph : drawGraph(graph, extension.substr(1));
  };
}

} // namespace

ProfileOutputs::ProfileOutputs(const ProfileOptions &options) {
  // The DAG is last, since only the run shows whether it can be drawn.
  const std::vector<std::pair<std::optional<std::string>, Renderer>> formats{
      {options.jsonFile, span::renderJson},
      {options.csvFile, span::renderCsv},
      {options.htmlFile, renderPage},
      {options.dagFile, options.dagFile ? dagRenderer(*options.dagFile) : nullptr}};
  Arguments inputs = options.sources;
  append(inputs, options.afterDashes);
  Arguments paths;
  for (const auto &[path, render] : formats)
    if (path) paths.push_back(*path);
  requireFilesOfTheirOwn(paths, inputs);
  for (const auto &[path, render] : formats)
    if (path) files_.emplace_back(*path, render);
}

void ProfileOutputs::write(const span::Analysis &analysis) const {
  for (const auto &[file, render] : files_) file.write(render(analysis));
}

} // namespace spawnsan::cli

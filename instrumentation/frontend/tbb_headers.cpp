#include "instrumentation/frontend/tbb_headers.h"

#include <array>

namespace spawnsan {
namespace {
using namespace clang;

struct Model {
  StringRef header;   ///< How its path ends.
  StringRef before;   ///< A model that comes first, or nothing.
  StringRef replaced; ///< The header's own definition of this name is renamed.
  StringRef after;
  StringRef version = "\"version.h\"";
  StringRef condition = "1";
};

constexpr std::array<Model, 8> kModels{{
    {"/oneapi/tbb/detail/_task.h", "entries.h", "", "", "\"../version.h\""},
    {"/oneapi/tbb/task_group.h", "", "task_group", "task_group.h"},
    {"/oneapi/tbb/parallel_for.h", "", "", "for.h"},
    {"/oneapi/tbb/parallel_reduce.h", "", "", "reduce.h"},
    {"/oneapi/tbb/parallel_scan.h", "", "", "scan.h"},
    {"/oneapi/tbb/parallel_invoke.h", "", "parallel_invoke", "invoke.h"},
    {"/oneapi/tbb/parallel_for_each.h", "", "parallel_for_each", "for_each.h"},
    {"/pstl/parallel_backend_tbb.h", "", "__tbb_backend", "standard.h", "<tbb/version.h>",
     "_GLIBCXX_RELEASE == 12"},
}};

/// The models use the libraries' internals. With other versions the real scheduler runs, which is reported.
std::string ifItFits(const Model &model, const std::string &lines) {
  return "\n#if TBB_INTERFACE_VERSION / 10 == 1208 && " + model.condition.str() + '\n' + lines + "#endif\n";
}

std::string inclusionOf(StringRef model) {
  return model.empty() ? "" : "#include <spawnsan/tbb/" + model.str() + ">\n";
}

std::string withModel(const Model &model, StringRef contents) {
  const std::string name = model.replaced.str();
  const std::string renaming = name.empty() ? "" : "#define " + name + " __real_" + name + '\n';
  const std::string restoring = name.empty() ? "" : "#undef " + name + '\n';
  const std::string version = model.version.str();
  return "#if __has_include(" + version + ")\n#include " + version + "\n#endif" +
         ifItFits(model, inclusionOf(model.before) + renaming) + "#line 1\n" + contents.str() +
         ifItFits(model, restoring + inclusionOf(model.after));
}

class TbbHeaders final : public PPCallbacks {
public:
  explicit TbbHeaders(SourceManager &sources) : sources_(sources) {}

  void InclusionDirective(SourceLocation /*hash*/, const Token & /*directive*/, StringRef /*name*/,
                          bool /*isAngled*/, CharSourceRange /*range*/, OptionalFileEntryRef file,
                          StringRef /*searchPath*/, StringRef /*relativePath*/, const Module * /*module*/,
                          bool /*isImported*/, SrcMgr::CharacteristicKind /*kind*/) override {
    if (!file || sources_.isFileOverridden(&file->getFileEntry())) return;
    const StringRef path = file->getFileEntry().tryGetRealPathName();
    const auto *model =
        llvm::find_if(kModels, [&](const Model &each) { return path.ends_with(each.header); });
    if (model == kModels.end()) return;
    if (const auto contents = sources_.getFileManager().getBufferForFile(*file))
      sources_.overrideFileContents(
          *file, llvm::MemoryBuffer::getMemBufferCopy(withModel(*model, (*contents)->getBuffer()), path));
  }

private:
  SourceManager &sources_;
};

} // namespace

void modelTbbHeaders(Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<TbbHeaders>(preprocessor.getSourceManager()));
}

} // namespace spawnsan

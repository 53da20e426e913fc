#include "instrumentation/driver/request.h"

#include "instrumentation/driver/foreign_flags.h"
#include "instrumentation/driver/response_files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Path.h>

#include <set>
#include <stdexcept>

#if LLVM_VERSION_MAJOR < 22
#include <clang/Driver/Options.h>
namespace option_table = clang::driver;
#else
#include <clang/Options/Options.h>
namespace option_table = clang;
#endif

namespace spawnsan::driver {
namespace {
using namespace option_table::options;
using llvm::StringRef;
using llvm::opt::Arg;
using llvm::opt::InputArgList;

InputArgList parseWithClangTable(llvm::ArrayRef<const char *> argv) {
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  InputArgList parsed = option_table::getDriverOptTable().ParseArgs(argv, missingIndex, missingCount,
                                                                    llvm::opt::Visibility(ClangOption));
  if (missingCount != 0)
    throw std::runtime_error("argument to '" + std::string(argv[missingIndex]) + "' is missing");
  return parsed;
}

bool stopsBeforeFinalLink(const InputArgList &parsed) {
  return parsed.hasArg(OPT_E, OPT_M, OPT_MM, OPT_S, OPT_c, OPT_r, OPT_fsyntax_only, OPT__precompile,
                       OPT__analyze, OPT_emit_ast, OPT_emit_static_lib);
}

Arguments flagsThatNeverWork(const InputArgList &parsed) {
  Arguments flags;
  // These two split a compilation into separate runs of Clang, and the passes need the frontend's AST.
  if (parsed.hasArg(OPT_save_temps_EQ)) flags.emplace_back("-save-temps");
  if (parsed.getLastArgValue(OPT_fembed_bitcode_EQ, "off") != "off") flags.emplace_back("-fembed-bitcode");
  // It takes over the stream of tokens in which the keywords are found, and miscounts a rewritten function.
  if (parsed.hasFlag(OPT_fcoverage_mapping, OPT_fno_coverage_mapping, false))
    flags.emplace_back("-fcoverage-mapping");
  if (parsed.hasFlag(OPT_femulated_tls, OPT_fno_emulated_tls, false)) flags.emplace_back("-femulated-tls");
  const Arg *width = parsed.getLastArg(OPT_m16, OPT_m32, OPT_mx32, OPT_m64);
  if (width && !width->getOption().matches(OPT_m64)) flags.emplace_back(width->getSpelling());
  return flags;
}

std::set<StringRef> sanitizers(const InputArgList &parsed) {
  std::set<StringRef> enabled;
  for (const Arg *list : parsed.filtered(OPT_fsanitize_EQ, OPT_fno_sanitize_EQ))
    for (const StringRef name : list->getValues()) {
      if (list->getOption().matches(OPT_fsanitize_EQ))
        enabled.insert(name);
      else if (name == "all")
        enabled.clear();
      else
        enabled.erase(name);
    }
  return enabled;
}

std::set<StringRef> otherSanitizers(const InputArgList &parsed) {
  std::set<StringRef> enabled = sanitizers(parsed);
  enabled.erase("cilk");
  return enabled;
}

Arguments flagsThatBreakChecking(const InputArgList &parsed) {
  Arguments flags;
  for (const StringRef name : otherSanitizers(parsed)) flags.push_back("-fsanitize=" + name.str());
  if (const Arg *flag = parsed.getLastArg(OPT_static, OPT_static_pie))
    flags.emplace_back(flag->getSpelling());
  // With another runtime, Clang ignores the pragmas; a device's code is compiled apart.
  if (const Arg *flag = parsed.getLastArg(OPT_fopenmp_EQ); flag && flag->containsValue("libgomp"))
    flags.push_back(flag->getAsString(parsed));
  if (const Arg *flag = parsed.getLastArg(OPT_fopenmp_targets_EQ, OPT_offload_arch_EQ))
    flags.push_back(flag->getAsString(parsed));
  return flags;
}

Arguments flagsThatBreakStealing(const InputArgList &parsed) {
  Arguments flags;
  // These keep track of the stack, or of one of their own.
  for (const StringRef name : otherSanitizers(parsed))
    if (llvm::is_contained({"address", "hwaddress", "memory", "thread", "safe-stack"}, name))
      flags.push_back("-fsanitize=" + name.str());
  if (parsed.hasFlag(OPT_fsplit_stack, OPT_fno_split_stack, false)) flags.emplace_back("-fsplit-stack");
  if (const Arg *flag = parsed.getLastArg(OPT_static, OPT_static_pie))
    flags.emplace_back(flag->getSpelling());
  return flags;
}

/// Takes the arguments in order, because -x applies to the inputs after it.
class Translator {
public:
  Translator(Request &request, bool asksForRaces) : request_(request), asksForRaces_(asksForRaces) {}

  /// `words` is the argument as the user wrote it.
  void add(const Arg &argument, const Arguments &words) {
    const llvm::opt::Option option = argument.getOption();
    if (option.matches(OPT_INPUT) || option.matches(OPT__DASH_DASH)) {
      for (const char *file : argument.getValues()) addInput(file);
    } else if (option.matches(OPT_fsanitize_EQ) || option.matches(OPT_fno_sanitize_EQ)) {
      addSanitizerList(argument);
    } else if (!takeCilkFlag(argument, words.front())) {
      if (option.matches(OPT_x)) language_ = usersLanguage_ = argument.getValue();
      request_.links |= option.hasFlag(LinkerInput);
      append(request_.forClang, words);
    }
  }

private:
  void addInput(StringRef file) {
    const StringRef extension = llvm::sys::path::extension(file);
    const bool isCilk5 = extension == ".cilk" || extension == ".cilkh";
    const bool byExtension = usersLanguage_ == "none";
    // Clang warns of an -x after the last input, so the language is restored only when there is another.
    const StringRef language = byExtension && isCilk5 ? "c" : usersLanguage_;
    if (language != language_) append(request_.forClang, {"-x", language.str()});
    language_ = language;

    const bool isHeader = byExtension ? llvm::is_contained({".h", ".H", ".hh", ".hpp", ".hxx"}, extension)
                                      : language.ends_with("-header");
    request_.links |= !isHeader;
    request_.namesLanguage |= !byExtension;
    request_.inputs.push_back(file.str());
    // After `--`, a file's name may start with a dash.
    request_.forClang.push_back((file.starts_with("-") && file != "-" ? "./" : "") + file.str());
  }

  void addSanitizerList(const Arg &list) {
    llvm::SmallVector<StringRef> names(list.getValues().begin(), list.getValues().end());
    llvm::erase(names, "cilk");
    if (!names.empty()) request_.forClang.push_back(list.getSpelling().str() + llvm::join(names, ","));
  }

  /// True if Clang must not see the flag.
  bool takeCilkFlag(const Arg &argument, StringRef flag) {
    if (argument.getOption().matches(OPT_l) && argument.containsValue("opencilk-pedigrees"))
      request_.macros.emplace_back("-D__cilk_pedigrees__");
    if (flag == "-fopencilk") request_.macros.emplace_back("-D__spawnsan_opencilk");
    if (flag.consume_front("-fspawnsan=")) {
      request_.modeName = flag;
      return true;
    }
    if (asksForRaces_ && flag.starts_with("-fcilktool=")) {
      request_.warnings.push_back('\'' + flag.str() +
                                  "' is ignored, since '-fsanitize=cilk' asks for race checking");
      return true;
    }
    if (flag == "-fcilktool=cilkscale" || flag == "-fcilktool=cilkscale-instructions") {
      request_.modeName = "profile";
      return true;
    }
    if (flag == "-fcilktool=cilkscale-benchmark") {
      request_.modeName = "parallel";
      request_.timesTheRun = true;
      request_.macros.emplace_back("-D__cilkscale_benchmark__");
      return true;
    }
    return isForOtherCilkCompiler(argument, flag);
  }

  Request &request_;
  bool asksForRaces_;
  StringRef usersLanguage_ = "none";
  StringRef language_ = "none"; ///< In force at the end of `forClang`.
};

} // namespace

Request parseRequest(const Arguments &arguments, std::string_view defaultMode) {
  const Arguments words = expandResponseFiles(arguments);
  llvm::SmallVector<const char *> argv;
  for (const std::string &word : words) argv.push_back(word.c_str());
  const InputArgList parsed = parseWithClangTable(argv);

  Request request;
  const bool asksForRaces = sanitizers(parsed).contains("cilk");
  request.modeName = asksForRaces ? "check" : defaultMode;
  request.linksLibm = asksForRaces; // As Clang does for a sanitizer's runtime.
  Translator translator(request, asksForRaces);
  for (auto argument = parsed.begin(); argument != parsed.end(); ++argument) {
    const auto next = std::next(argument);
    const auto end = next == parsed.end() ? words.end() : words.begin() + (*next)->getIndex();
    translator.add(**argument, {words.begin() + (*argument)->getIndex(), end});
  }
  if (asksForRaces && !modeNamed(request.modeName).checksAccesses)
    request.warnings.push_back("'-fsanitize=cilk' is ignored, since '-fspawnsan=" + request.modeName +
                               "' checks no races");
  request.output = parsed.getLastArgValue(OPT_o, "a.out");
  request.links &= !stopsBeforeFinalLink(parsed);
  request.linksStatically = parsed.hasArg(OPT_static, OPT_static_pie);
  request.unsupported = flagsThatNeverWork(parsed);
  request.unsupportedWhenChecking = flagsThatBreakChecking(parsed);
  request.unsupportedWhenStealing = flagsThatBreakStealing(parsed);
  return request;
}

} // namespace spawnsan::driver

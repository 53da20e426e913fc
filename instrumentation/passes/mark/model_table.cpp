#include "instrumentation/passes/mark/model_table.h"

#include "runtime/abi/library_types.h"
#include "runtime/abi/locks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/GlobPattern.h>

namespace spawnsan {
using namespace llvm;

namespace {

template <class T> constexpr std::uint8_t kParameterFor = 8 * sizeof(T);
template <class T> constexpr std::uint8_t kParameterFor<T *> = Model::Pointer;
template <class T> constexpr std::uint8_t kParameterFor<Last<T>> = Model::LastPointer;
template <> constexpr std::uint8_t kParameterFor<bool> = 1;
template <> constexpr std::uint8_t kParameterFor<Word> = Model::AnyWord;
template <> constexpr std::uint8_t kParameterFor<Real> = Model::Floating;

template <class Function, class... More> struct Signature;
template <class... Types, class... More> struct Signature<void(Types...), More...> {
  static constexpr std::array<std::uint8_t, sizeof...(Types) + sizeof...(More)> kParameters{
      kParameterFor<Types>..., kParameterFor<More>...};
};

using Char = char;
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists
#define ROW(kind, when, id, names, listNames, ...)                                                           \
  {Model::Kind::kind, Model::When::when, id, names, Signature<void __VA_ARGS__>::kParameters, listNames},
#define ACCESS(when, id, names, parameters, ...) ROW(Access, when, #id, names, "", parameters)
#define INLINE(when, id, names, parameters, ...) ROW(Inline, when, #id, names, "", parameters)
#define TRACK(when, id, names, parameters, ...) ROW(Track, when, #id, names, "", parameters)
#define EVENT(when, id, names, parameters, ...) ROW(Event, when, #id, names, "", parameters)
#define TEXT(when, id, names, wideNames, parameters, ...)                                                    \
  ROW(Access, when, #id, names, "", parameters) ROW(Access, when, "wide_" #id, wideNames, "", parameters)
#define FORMAT(id, names, listNames, parameters, ...)                                                        \
  ROW(Variadic, Before, #id, names, listNames, parameters)                                                   \
  ROW(Access, Before, "list_" #id, listNames, "", parameters, void *)
#define ROUTINE(id, names, ...) ROW(Routine, After, #id, names, "", ())
#define HARMLESS(names) ROW(Harmless, Before, "", names, "", ())
// NOLINTEND(bugprone-macro-parentheses)
constexpr Model kModels[] = {
#include "runtime/abi/library_calls.def"
};

struct Pattern {
  StringRef text;
  GlobPattern glob;
  const Model *model;
};

std::vector<Pattern> compilePatterns() {
  std::vector<Pattern> patterns;
  for (const Model &model : kModels)
    for (const StringRef text : split(model.names, ' '))
      if (!text.empty())
        patterns.push_back({text, cantFail(GlobPattern::create(text, /*MaxSubPatterns=*/128)), &model});
  return patterns;
}

/// Leaves in `symbol` what the interfaces have in common, such as dgemm.
std::optional<RoutineInterface> takeInterface(StringRef &symbol) {
  if (symbol.consume_front("cblas_")) return RoutineInterface::Cblas;
  if (symbol.consume_front("LAPACKE_"))
    return symbol.consume_back("_work") ? RoutineInterface::LapackeWork : RoutineInterface::Lapacke;
  if (symbol.consume_back("_")) return RoutineInterface::Fortran;
  return std::nullopt;
}

std::vector<ModelMatch> findModels(StringRef symbol) {
  static const std::vector<Pattern> kPatterns = compilePatterns();
  StringRef routine = symbol;
  const auto interface = takeInterface(routine);
  std::vector<ModelMatch> matches;
  for (const auto &[text, glob, model] : kPatterns) {
    if (!matches.empty() && matches.back().model == model) continue;
    if (model->kind != Model::Kind::Routine) {
      if (glob.match(symbol)) matches.push_back({model, {}, 0});
    } else if (interface && glob.match(routine)) {
      matches.push_back({model, *interface, routine[text.find('[')]});
    }
  }
  return matches;
}

} // namespace

ArrayRef<ModelMatch> modelsNamed(StringRef symbol) {
  static StringMap<std::vector<ModelMatch>> known;
  const auto [entry, isNew] = known.try_emplace(symbol.ltrim('\1'));
  if (isNew) entry->second = findModels(entry->first());
  return entry->second;
}

} // namespace spawnsan

#include "detector/cli/profile/sizes.h"

#include "detector/span/report/growth.h"

#include <charconv>
#include <set>
#include <stdexcept>

namespace spawnsan::cli {
namespace {

constexpr std::string_view kPlaceholder = "{}";

std::int64_t parseSize(std::string_view text) {
  constexpr std::int64_t kLargest = 1'000'000'000'000'000;
  std::int64_t size = 0;
  if (std::from_chars(text.begin(), text.end(), size).ptr != text.end() || size < 2 || size > kLargest)
    throw std::runtime_error(
        "--sizes takes whole numbers from 2 to 10^15, as in '16..1024' or '20,22,24,26', not '" +
        std::string(text) + '\'');
  return size;
}

} // namespace

std::vector<std::int64_t> parseSizes(std::string_view list) {
  std::set<std::int64_t> sizes;
  for (std::size_t begin = 0; begin <= list.size();) {
    const std::string_view item = list.substr(begin, list.find(',', begin) - begin);
    begin += item.size() + 1;
    const std::size_t dots = item.find("..");
    const std::int64_t first = parseSize(item.substr(0, dots));
    const std::int64_t last = dots == std::string_view::npos ? first : parseSize(item.substr(dots + 2));
    if (last < first) throw std::runtime_error("the range '" + std::string(item) + "' of --sizes is empty");
    for (std::int64_t size = first; size <= last; size *= 2) sizes.insert(size);
  }
  if (sizes.size() < span::kFewestSamples)
    throw std::runtime_error("a sweep needs at least " + std::to_string(span::kFewestSamples) + " sizes");
  return {sizes.begin(), sizes.end()};
}

bool mentionsSize(const Arguments &arguments) { return withSize(arguments, 0) != arguments; }

Arguments withSize(Arguments arguments, std::int64_t size) {
  for (std::string &argument : arguments)
    for (std::size_t at = 0; (at = argument.find(kPlaceholder, at)) != std::string::npos;)
      argument.replace(at, kPlaceholder.size(), std::to_string(size));
  return arguments;
}

} // namespace spawnsan::cli

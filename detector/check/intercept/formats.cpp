#include "detector/check/intercept/formats.h"

#include "detector/check/intercept/library_effects.h"

#include <climits>
#include <optional>
#include <vector>

namespace spawnsan {
namespace {

template <class Char> class FormatReader {
public:
  explicit FormatReader(const Char *format) : at_(format) {
    readsText(format);
    reads(kLocale);
  }

  [[nodiscard]] const Char *cursor() const { return at_; }

  /// Moves past the next % that starts a conversion.
  bool findConversion() {
    while (at_ && *at_ != 0)
      if (*at_++ == '%' && !take("%")) return true;
    return false;
  }

  /// The next character, if it is one of these; otherwise zero.
  char take(std::string_view choices) {
    if (*at_ <= 0 || *at_ > SCHAR_MAX || choices.find(static_cast<char>(*at_)) == choices.npos) return 0;
    return static_cast<char>(*at_++);
  }

  std::size_t number() {
    std::size_t value = 0;
    while (const char digit = take("0123456789")) value = (value * 10) + (digit - '0');
    return value;
  }

  /// The index that `N$` gives.
  std::optional<std::size_t> position() {
    const Char *start = at_;
    if (const std::size_t value = number(); value - 1 < NL_ARGMAX && take("$")) return value - 1;
    at_ = start;
    return std::nullopt;
  }

  std::size_t indexOr(std::optional<std::size_t> position) { return position ? *position : nextIndex_++; }

  /// 'H' stands for hh, 'L' for ll, and zero for none.
  char modifier() {
    const char first = take("hlLqjzZt");
    if (first == 'h' && take("h")) return 'H';
    return first == 'q' || (first == 'l' && take("l")) ? 'L' : first;
  }

  /// Moves past the rest of a %[ conversion.
  void skipSet() {
    take("^");
    take("]");
    while (*at_ != 0 && !take("]")) ++at_;
  }

private:
  const Char *at_;
  std::size_t nextIndex_ = 0;
};

std::size_t integerSize(char modifier) {
  if (modifier == 'H') return sizeof(char);
  if (modifier == 'h') return sizeof(short);
  return modifier == 0 ? sizeof(int) : sizeof(long);
}

std::size_t realSize(char modifier) {
  if (modifier == 0) return sizeof(float);
  return modifier == 'l' ? sizeof(double) : sizeof(long double);
}

bool isReal(char conversion) { return std::strchr("aAeEfFgG", conversion) != nullptr; }
bool isWide(char conversion, char modifier) {
  return conversion == 'S' || conversion == 'C' || modifier == 'l';
}

/// A format may name its arguments in any order, so they are fetched once all their types are known.
class Arguments {
public:
  enum class Type : std::uint8_t { Word, Double, LongDouble };

  std::size_t declare(std::size_t index, Type type = Type::Word) {
    types_.resize(std::max(types_.size(), index + 1));
    types_[index] = type;
    return index;
  }

  [[nodiscard]] std::vector<void *> fetch(va_list arguments) const {
    va_list rest;
    va_copy(rest, arguments);
    std::vector<void *> words(types_.size());
    for (std::size_t index = 0; index < words.size(); ++index) {
      if (types_[index] == Type::Word) words[index] = va_arg(rest, void *);
      if (types_[index] == Type::Double) va_arg(rest, double);
      if (types_[index] == Type::LongDouble) va_arg(rest, long double);
    }
    va_end(rest);
    return words;
  }

private:
  std::vector<Type> types_;
};

struct Printed {
  char conversion = 0;
  char modifier = 0;
  std::size_t argument = 0;
  std::size_t precision = kUnbounded;
  std::optional<std::size_t> precisionArgument;

  void access(const std::vector<void *> &words) const {
    std::size_t limit = precision;
    if (precisionArgument) {
      const auto given = static_cast<int>(reinterpret_cast<std::intptr_t>(words[*precisionArgument]));
      limit = given < 0 ? kUnbounded : given;
    }
    if (conversion == 'n')
      writesBytes(words[argument], integerSize(modifier));
    else if (isWide(conversion, modifier))
      readsText(as<wchar_t>(words[argument]), limit);
    else
      readsText(as<char>(words[argument]), limit);
  }
};

struct Scanned {
  char conversion;
  char modifier;
  bool allocates;
  std::size_t width;
  std::size_t argument;

  void access(void *to) const {
    const bool wide = isWide(conversion, modifier);
    if (allocates) {
      writes(as<void *>(to));
      to = *as<void *>(to);
    }
    if (conversion == 'p')
      writes(as<void *>(to));
    else if (conversion == 'c' || conversion == 'C')
      writesBytes(to, std::max<std::size_t>(width, 1) * (wide ? sizeof(wchar_t) : 1));
    else if (std::strchr("sS[", conversion))
      wide ? writesText(as<wchar_t>(to)) : writesText(as<char>(to));
    else
      writesBytes(to, isReal(conversion) ? realSize(modifier) : integerSize(modifier));
  }
};

struct Scan {
  std::vector<Scanned> conversions;
  std::vector<void *> words;
};

/// Whether the input matches the whole of a format that assigns nothing.
template <class Char> bool matches(const Char *input, std::basic_string<Char> format) {
  int length = -1;
  format += {'%', 'n'};
  if constexpr (std::is_same_v<Char, char>)
    std::sscanf(input, format.c_str(), &length);
  else
    std::swscanf(input, format.c_str(), &length);
  return length >= 0;
}

Scan &scanInProgress() {
  static Scan *const kScan = new Scan;
  return *kScan;
}

} // namespace

template <class Char> void printsFormat(const Char *format, va_list arguments) {
  std::vector<Printed> pointers;
  Arguments declared;
  for (FormatReader reader(format); reader.findConversion();) {
    const auto position = reader.position();
    const auto starArgument = [&] { return declared.declare(reader.indexOr(reader.position())); };
    while (reader.take("-+ #0'I")) {
    }
    reader.take("*") ? starArgument() : reader.number();
    Printed printed;
    if (reader.take(".")) {
      if (reader.take("*"))
        printed.precisionArgument = starArgument();
      else
        printed.precision = reader.number();
    }
    printed.modifier = reader.modifier();
    if (reader.take("m%")) continue;
    printed.conversion = reader.take("diouxXbBaAeEfFgGcCsSpn");
    if (printed.conversion == 0) break;
    const auto real = printed.modifier == 'L' ? Arguments::Type::LongDouble : Arguments::Type::Double;
    printed.argument =
        declared.declare(reader.indexOr(position), isReal(printed.conversion) ? real : Arguments::Type::Word);
    if (std::strchr("sSn", printed.conversion)) pointers.push_back(printed);
  }
  if (pointers.empty()) return;
  const std::vector<void *> words = declared.fetch(arguments);
  for (const Printed &printed : pointers) printed.access(words);
}

template <class Char> void scansFormat(const Char *format, va_list arguments, const Char *input) {
  Scan &scan = scanInProgress();
  scan.conversions.clear();
  Arguments declared;
  // The result does not tell whether a %n was reached. The format up to it, with each assignment skipped,
  // does.
  std::basic_string<Char> skipping;
  const Char *text = format;
  for (FormatReader reader(format); reader.findConversion(); text = reader.cursor()) {
    skipping.append(text, reader.cursor() - 1);
    const auto position = reader.position();
    bool isSkipped = false;
    while (const char flag = reader.take("*'I")) isSkipped |= flag == '*';
    const Char *specification = reader.cursor();
    const std::size_t width = reader.number();
    const bool allocates = reader.take("m") != 0;
    const char modifier = reader.modifier();
    const char conversion = reader.take("diouxXbaAeEfFgGcCsS[pn");
    if (conversion == 0 || (conversion == 'n' && input && !matches(input, skipping))) break;
    if (conversion == '[') reader.skipSet();
    if (conversion != 'n') skipping.append({'%', '*'}).append(specification, reader.cursor());
    if (!isSkipped)
      scan.conversions.push_back(
          {conversion, modifier, allocates, width, declared.declare(reader.indexOr(position))});
  }
  scan.words = declared.fetch(arguments);
}

void writesScanned(long assigned) {
  Scan &scan = scanInProgress();
  for (const Scanned &scanned : scan.conversions) {
    // The result does not count %n.
    if (scanned.conversion != 'n' && --assigned < 0) break;
    scanned.access(scan.words[scanned.argument]);
  }
  scan.conversions.clear();
}

template void printsFormat(const char *, va_list);
template void printsFormat(const wchar_t *, va_list);
template void scansFormat(const char *, va_list, const char *);
template void scansFormat(const wchar_t *, va_list, const wchar_t *);

} // namespace spawnsan

#include "detector/check/intercept/linear_algebra.h"

#include "detector/check/checker.h"
#include "detector/check/intercept/library_effects.h"

#include <complex>

namespace spawnsan::algebra {
namespace {

// CBLAS's enumerations, which LAPACKE shares for the layout.
constexpr long kRowMajor = 101;
constexpr std::pair<long, char> kCblasLetters[] = {{111, 'N'}, {112, 'T'}, {113, 'C'}, {121, 'U'}, {122, 'L'},
                                                   {131, 'N'}, {132, 'U'}, {141, 'L'}, {142, 'R'}};

std::size_t sizeOf(const RoutineCall &call, Element element) {
  if (element == Element::Integer) return sizeof(int);
  return call.realSize() * (element == Element::Number && call.isComplex() ? 2 : 1);
}

/// Fortran passes each argument by reference.
template <class T> T takeValue(RoutineCall &call) {
  const long word = call.takeWord();
  if (!call.isFortran() || word == 0) return static_cast<T>(word);
  spawnsan::reads(as<T>(word));
  return *as<T>(word);
}

template <class Real> std::complex<double> valueAt(const Real *parts, bool isComplex) {
  spawnsan::reads(parts, isComplex ? 2 : 1);
  return {parts[0], isComplex ? parts[1] : 0};
}

template <bool kWrites> void access(Part part) {
  const auto &[call, start, size] = part.storage;
  if (!start || part.rows <= 0 || part.columns <= 0) return;
  // A row-major matrix is laid out as its transpose is in column-major order.
  if (part.hasLayout && call.isRowMajor) {
    std::swap(part.rows, part.columns);
    std::swap(part.below, part.above);
  }
  const auto touch = [&](long offset, long length, long count) {
    const unsigned grain = std::countr_zero(addressOf(start) | size | sizeof(long));
    activeChecker->detector.accessRows<kWrites>({addressOf(start) + (offset * size), length * size,
                                                 static_cast<std::ptrdiff_t>(part.leading * size),
                                                 static_cast<std::size_t>(count)},
                                                grain, activeChecker->caller());
  };
  if (part.form == Part::Form::Full && part.below >= part.rows && part.above >= part.columns)
    return touch(0, part.rows, part.columns);

  for (long column = 0; column < part.columns; ++column) {
    // Where the column's element in row 0 is, or would be.
    long origin = column * part.leading;
    if (part.form == Part::Form::Band) origin += std::max(part.above, 0L) - column;
    if (part.form == Part::Form::Packed)
      origin = column * (part.above > 0 ? column + 1 : (2 * part.rows) - column - 1) / 2;
    const long first = std::max(column - part.above, 0L);
    const long end = std::min(column + part.below + 1, part.rows);
    if (first < end) touch(origin + first, end - first, 1);
  }
}

/// Keeps the half that `uplo` names.
Part halved(Part part, char uplo, char diag) {
  if (uplo == 'U') part.below = diag == 'U' ? -1 : 0;
  if (uplo == 'L') part.above = diag == 'U' ? -1 : 0;
  return part;
}

} // namespace

RoutineCall::RoutineCall(va_list words) {
  va_copy(words_, words);
  interface_ = static_cast<RoutineInterface>(va_arg(words_, long));
  precision_ = static_cast<char>(va_arg(words_, long));
  left_ = va_arg(words_, long);
}

long RoutineCall::takeWord() { return left_-- > 0 ? va_arg(words_, long) : 0; }

bool RoutineCall::fitsRow(const char *row) const {
  if (left_ != 0)
    activeChecker->reporter->cannotVouch(std::string("a routine that is named like ") + row +
                                         " in BLAS or LAPACK takes other arguments, so it was not checked; "
                                         "build it with spawnsan-cc");
  return left_ == 0;
}

Int::Int(RoutineCall &call) : value(takeValue<int>(call)) {}

Letter::Letter(RoutineCall &call) {
  if (call.interface() == RoutineInterface::Cblas) {
    const auto *known = std::ranges::find(kCblasLetters, call.takeWord(), &std::pair<long, char>::first);
    value = known != std::end(kCblasLetters) ? known->second : 'N';
  } else {
    value = static_cast<char>(takeValue<char>(call) & ~('a' - 'A'));
  }
}

Trans::Trans(RoutineCall &call) {
  const char letter = Letter(call);
  isTransposed = letter == 'T' || letter == 'C';
}

Layout::Layout(RoutineCall &call) { call.isRowMajor = !call.isFortran() && call.takeWord() == kRowMajor; }

Info::Info(RoutineCall &call) {
  const int *info = call.isFortran() ? as<int>(call.takeWord()) : nullptr;
  spawnsan::writes(info);
  call.doesNothing |= info && *info < 0;
}

void takeScalar(RoutineCall &call, Role role, Element element) {
  const bool isComplex = element == Element::Number && call.isComplex();
  const long word = call.takeWord();
  std::complex<double> value = std::bit_cast<double>(word);
  if ((call.isFortran() || isComplex) && word != 0)
    value = call.realSize() == sizeof(float) ? valueAt(as<float>(word), isComplex)
                                             : valueAt(as<double>(word), isComplex);
  if (role == Role::Alpha) call.ignoresOperands = value == 0.0;
  if (role == Role::Beta) call.doesNothing |= call.ignoresOperands && value == 1.0;
}

Storage::Storage(RoutineCall &call, Element element, bool isPassed)
    : call(call), start(isPassed ? as<char>(call.takeWord()) : nullptr), elementSize(sizeOf(call, element)) {}

void reads(const Part &part) {
  if (!part.storage.call.ignoresOperands) access<false>(part);
}

void writes(const Part &part) { access<true>(part); }

Part Elements::operator()(long count) const {
  return {*this, count, 1, 0, count, 1, Part::Form::Full, false};
}

Part Elements::packed(char uplo, long order, char diag) const {
  return halved({*this, order, order, 0, order, order, Part::Form::Packed}, uplo, diag);
}

Part Vector::operator()(long count) const {
  // With a negative increment, the same elements are taken from the end.
  return {*this, 1, count, std::abs(increment), 1, count, Part::Form::Full, false};
}

Part Matrix::operator()(long rows, long columns) const {
  return {*this, rows, columns, leading, rows, columns};
}

Part Matrix::operator()(Trans trans, long rows, long columns) const {
  if (trans) std::swap(rows, columns);
  return (*this)(rows, columns);
}

Part Matrix::trapezoid(char uplo, long rows, long columns, char diag) const {
  return halved((*this)(rows, columns), uplo, diag);
}

Part Matrix::triangle(char uplo, long order, char diag) const { return trapezoid(uplo, order, order, diag); }

Part Matrix::band(long rows, long columns, long below, long above) const {
  return {*this, rows, columns, leading, below, above, Part::Form::Band};
}

Part Matrix::triangularBand(char uplo, long order, long width, char diag) const {
  return halved(band(order, order, width, width), uplo, diag);
}

void takeWorkspace(RoutineCall &call, Element element) {
  if (!call.hasWorkspace()) return;
  const Storage work(call, element);
  const long length = Int(call);
  // Its first element gets the best length, which is all that a call with a length of -1 does.
  call.doesNothing |= length == -1;
  writesBytes(work.start, std::max(length, 1L) * work.elementSize);
}

Scratch::Scratch(RoutineCall &call) {
  const Storage work(call, Element::Integer, call.hasWorkspace());
  if (!call.doesNothing) writesBytes(work.start, work.elementSize);
}

} // namespace spawnsan::algebra

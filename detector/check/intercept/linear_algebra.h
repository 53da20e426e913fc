// The types and words of the rows for BLAS and LAPACK. A parameter's constructor takes from the call as many
// arguments as its interface has for it, so that one row serves every interface and precision.
#pragma once

#include "runtime/abi/library_types.h"

#include <cstdarg>
#include <tuple>

namespace spawnsan::algebra {

class RoutineCall {
public:
  /// `words` holds the interface, the letter of the precision, the number of arguments, and each argument.
  explicit RoutineCall(va_list words);
  RoutineCall(const RoutineCall &) = delete;
  ~RoutineCall() { va_end(words_); }

  [[nodiscard]] RoutineInterface interface() const { return interface_; }
  [[nodiscard]] bool isFortran() const { return interface_ == RoutineInterface::Fortran; }
  [[nodiscard]] bool hasWorkspace() const { return interface_ != RoutineInterface::Lapacke; }
  [[nodiscard]] bool isComplex() const { return precision_ == 'c' || precision_ == 'z'; }
  [[nodiscard]] std::size_t realSize() const { return precision_ == 's' || precision_ == 'c' ? 4 : 8; }

  /// Zero if there is none left.
  long takeWord();
  /// Says so if the row and the call differ in their number of arguments.
  [[nodiscard]] bool fitsRow(const char *row) const;

  bool isRowMajor = false;
  bool ignoresOperands = false; ///< They are multiplied by zero.
  bool doesNothing = false;     ///< Also if it only asks for the size of its workspace, or was refused.

private:
  va_list words_;
  RoutineInterface interface_;
  char precision_;
  long left_;
};

struct Int {
  explicit Int(RoutineCall &call);
  operator long() const { return value; }

  long value;
};

/// An option as Fortran spells it, in upper case.
struct Letter {
  explicit Letter(RoutineCall &call);
  operator char() const { return value; }

  char value;
};

struct Trans {
  explicit Trans(RoutineCall &call);
  explicit operator bool() const { return isTransposed; }

  bool isTransposed;
};

struct Layout {
  explicit Layout(RoutineCall &call);
};

struct Info {
  explicit Info(RoutineCall &call);
};

/// An argument that only some calls refer to.
struct Unused {
  explicit Unused(RoutineCall &call) { call.takeWord(); }
};

/// A real one stays real in a complex routine.
enum class Element : std::uint8_t { Number, Real, Integer };

/// An operation is `alpha * operands + beta * output`. One without a beta writes its output even if alpha is
/// zero, since not every implementation returns early.
enum class Role : std::uint8_t { Other, Alpha, Beta };
void takeScalar(RoutineCall &call, Role role, Element element);

template <Role kRole, Element kElement> struct ScalarOf {
  explicit ScalarOf(RoutineCall &call) { takeScalar(call, kRole, kElement); }
};
using Scalar = ScalarOf<Role::Other, Element::Number>;
using Alpha = ScalarOf<Role::Alpha, Element::Number>;
using Beta = ScalarOf<Role::Beta, Element::Number>;
using RealScalar = ScalarOf<Role::Other, Element::Real>;
using RealAlpha = ScalarOf<Role::Alpha, Element::Real>;
using RealBeta = ScalarOf<Role::Beta, Element::Real>;

struct Storage {
  Storage(RoutineCall &call, Element element, bool isPassed = true);

  const RoutineCall &call;
  const char *start;
  std::size_t elementSize;
};

/// The elements (i, j) of a matrix for which `-above <= i - j <= below`.
struct Part {
  enum class Form : std::uint8_t { Full, Band, Packed };

  Storage storage;
  long rows;
  long columns;
  long leading; ///< The distance between two columns, or two rows if the call's layout is row-major.
  long below;
  long above;
  Form form = Form::Full;
  bool hasLayout = true; ///< False for a vector, which is the same in either.
};

void reads(const Part &part);
void writes(const Part &part);

/// Consecutive elements. `uplo` is 'U' or 'L', and a `diag` of 'U' leaves out the diagonal.
struct Elements : Storage {
  using Storage::Storage;

  [[nodiscard]] Part operator()(long count) const;
  [[nodiscard]] Part packed(char uplo, long order, char diag = 'N') const;
};

template <Element kElement> struct ArrayOf : Elements {
  explicit ArrayOf(RoutineCall &call) : Elements(call, kElement) {}
};
using Array = ArrayOf<Element::Number>;
using Reals = ArrayOf<Element::Real>;

struct Ints : ArrayOf<Element::Integer> {
  using ArrayOf::ArrayOf;

  [[nodiscard]] long first() const { return *reinterpret_cast<const int *>(start); }
};

/// An array and its increment.
struct Vector : Storage {
  explicit Vector(RoutineCall &call) : Storage(call, Element::Number), increment(call) {}

  [[nodiscard]] Part operator()(long count) const;

  Int increment;
};

/// An array and its leading dimension.
struct Matrix : Storage {
  explicit Matrix(RoutineCall &call) : Storage(call, Element::Number), leading(call) {}

  [[nodiscard]] bool isRowMajor() const { return call.isRowMajor; }
  [[nodiscard]] Part operator()(long rows, long columns) const;
  /// It has this shape once `trans` is applied.
  [[nodiscard]] Part operator()(Trans trans, long rows, long columns) const;
  /// Any `uplo` but 'U' and 'L' stands for the whole.
  [[nodiscard]] Part trapezoid(char uplo, long rows, long columns, char diag = 'N') const;
  [[nodiscard]] Part triangle(char uplo, long order, char diag = 'N') const;
  [[nodiscard]] Part band(long rows, long columns, long below, long above) const;
  [[nodiscard]] Part triangularBand(char uplo, long order, long width, char diag = 'N') const;

  Int leading;
};

// Workspaces, which LAPACKE's plain interface provides by itself.

void takeWorkspace(RoutineCall &call, Element element);

/// An array and its length.
template <Element kElement> struct WorkOf {
  explicit WorkOf(RoutineCall &call) { takeWorkspace(call, kElement); }
};
using Work = WorkOf<Element::Number>;
using RealWork = WorkOf<Element::Real>;
using IntWork = WorkOf<Element::Integer>;

/// An array whose length is not passed. Any two uses meet at its start.
struct Scratch {
  explicit Scratch(RoutineCall &call);
};

struct ScratchIfNeeded : Elements {
  explicit ScratchIfNeeded(RoutineCall &call) : Elements(call, Element::Real, call.hasWorkspace()) {}
};

/// What the plain interface returns of the workspace.
struct RealsForWork : Elements {
  explicit RealsForWork(RoutineCall &call) : Elements(call, Element::Real, !call.hasWorkspace()) {}
};

template <class Parameter> struct IfComplex {
  explicit IfComplex(RoutineCall &call) {
    if (call.isComplex()) Parameter{call};
  }
};

inline long least(long left, long right) { return std::min(left, right); }
inline long most(long left, long right) { return std::max(left, right); }

template <class... Parameters>
void applyRow(const char *row, long result, va_list words, void (*effects)(Parameters...)) {
  RoutineCall call(words);
  // Braces take the arguments in order.
  const std::tuple<Parameters...> parameters{Parameters(call)...};
  const bool isRefused = result < 0 && call.interface() >= RoutineInterface::Lapacke;
  if (call.fitsRow(row) && !call.doesNothing && !isRefused) std::apply(effects, parameters);
}

} // namespace spawnsan::algebra

// What the source says of an access: how it is spelled, and whether it is atomic or an update.
#pragma once

#include "detector/report/outline.h"

#include <optional>

namespace spawnsan::report {

/// Such as `keys[left]`. Empty if the source is gone, or a call makes the access.
std::string expressionOf(const Access &access);

bool isAtomic(const Access &access);

/// A whole statement such as `sum += a[i];`, which commutes with others that have its operator.
struct Update {
  const Statement *statement;
  Tokens target;
  std::string_view operation; ///< As in a reduction clause, where a subtraction is `+` too.
  std::string_view operand;
  bool subtracts = false;

  [[nodiscard]] bool isExtremum() const { return operation == "min" || operation == "max"; }
};

std::optional<Update> asUpdate(const Statement &statement);
/// The one whose target the access is to.
std::optional<Update> updateOf(const Access &access, const Object &object, Outlines &outlines);

} // namespace spawnsan::report

// What the spawnsan command asks, as `spawnsan-cc --spawnsan-query=QUESTION ARGUMENT...`. Nothing is
// compiled. The answer is words on stdout, each ended by a null byte. With status 1, it is one word that says
// what is wrong.
//
//   compile-flags, link-flags   what makes plain Clang act as the driver does in the arguments' mode
//   inputs                      whether the arguments link, whether they have -x (each `yes` or `no`), then
//                               their input files
#pragma once

#include "instrumentation/driver/arguments.h"

#include <string_view>

namespace spawnsan::driver {

inline constexpr std::string_view kQueryOption = "--spawnsan-query=";

/// Returns the exit status.
int printAnswer(std::string_view question, const Arguments &arguments);

} // namespace spawnsan::driver

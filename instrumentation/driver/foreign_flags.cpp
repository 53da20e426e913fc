#include "instrumentation/driver/foreign_flags.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace spawnsan::driver {
namespace {
using llvm::StringRef;

constexpr std::array kFlags{"-fopencilk",
                            "-fcilkplus",
                            "-fcilk",
                            "-ftapir",
                            "-fstripmine",
                            "-fno-stripmine",
                            "-frhino",
                            "-fno-rhino",
                            "-fdetach",
                            "-static-libopencilk",
                            "--opencilk-resource-dir",
                            "-fopencilk-abi-bitcode",
                            "--opencilk-abi-bitcode"};

constexpr std::array kBackEndPrefixes{"cilk",        "csi-",      "opencilk",      "use-opencilk",
                                      "tapir",       "stripmine", "enable-drf-aa", "debug-abi-calls",
                                      "verify-tapir"};

} // namespace

bool isForOtherCilkCompiler(const llvm::opt::Arg &argument, StringRef firstWord) {
  const StringRef value = argument.getNumValues() == 1 ? argument.getValue() : "";
  if (argument.getSpelling() == "-l")
    return value == "cilkrts" || value == "opencilk" || value.starts_with("opencilk-");
  if (argument.getSpelling().starts_with("-mllvm"))
    return llvm::any_of(kBackEndPrefixes,
                        [&](StringRef prefix) { return value.ltrim('-').starts_with(prefix); });
  return llvm::is_contained(kFlags, firstWord.split('=').first);
}

} // namespace spawnsan::driver

// LLVM's intrinsics for the x86-64 vector instructions that access memory.
#pragma once

#include <string_view>

namespace spawnsan::platform {

inline constexpr int kNone = -1;

/// Where an intrinsic has its operands. A store has its data there, and a load returns it.
struct VectorForm {
  std::string_view prefix;
  int address;
  int mask;
  int data = kNone;
  int indices = kNone; ///< The scale is then the last operand.
};

inline constexpr VectorForm kVectorForms[] = {
    {"x86.sse3.ldu", 0, kNone},
    {"x86.avx.ldu", 0, kNone},
    {"x86.avx.maskload", 0, 1},
    {"x86.avx2.maskload", 0, 1},
    {"x86.avx.maskstore", 0, 1, 2},
    {"x86.avx2.maskstore", 0, 1, 2},
    {"x86.sse2.maskmov", 2, 1, 0},
    {"x86.mmx.movnt", 0, kNone, 1},
    {"x86.directstore", 0, kNone, 1},
    {"x86.avx512.mask.pmov", 0, 2, 1},
    {"x86.avx2.gather", 1, 3, kNone, 2},
    {"x86.avx512.mask.gather", 1, 3, kNone, 2},
    {"x86.avx512.mask.scatter", 0, 1, 3, 2},
};

} // namespace spawnsan::platform

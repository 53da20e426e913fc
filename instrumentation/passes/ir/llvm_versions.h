// What the passes do differently in LLVM 19 and LLVM 22.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Function.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace spawnsan {

/// How many operands a masked load, store, gather or scatter has for its alignment, before its mask.
constexpr int kAlignmentOperands = LLVM_VERSION_MAJOR < 22 ? 1 : 0;

inline llvm::Attribute capturesNothing(llvm::LLVMContext &context) {
#if LLVM_VERSION_MAJOR < 22
  return llvm::Attribute::get(context, llvm::Attribute::NoCapture);
#else
  return llvm::Attribute::getWithCaptureInfo(context, llvm::CaptureInfo::none());
#endif
}

#if LLVM_VERSION_MAJOR < 22
using Predicates = llvm::SmallPtrSet<const llvm::SCEVPredicate *, 32>;
inline llvm::SCEVUnionPredicate conjunctionOf(const Predicates &predicates,
                                              llvm::ScalarEvolution & /*evolution*/) {
  return {llvm::to_vector(predicates)};
}
#else
using Predicates = llvm::SmallVector<const llvm::SCEVPredicate *>;
inline llvm::SCEVUnionPredicate conjunctionOf(const Predicates &predicates,
                                              llvm::ScalarEvolution &evolution) {
  return {predicates, evolution};
}
#endif

/// It does not preserve LCSSA form.
inline llvm::SCEVExpander expanderFor(llvm::ScalarEvolution &evolution, const char *name) {
#if LLVM_VERSION_MAJOR < 22
  return llvm::SCEVExpander(evolution, evolution.getDataLayout(), name, /*PreserveLCSSA=*/false);
#else
  return llvm::SCEVExpander(evolution, name, /*PreserveLCSSA=*/false);
#endif
}

} // namespace spawnsan

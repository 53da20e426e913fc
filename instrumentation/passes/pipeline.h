// Where SpawnSan's passes go in Clang's pipeline.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <cstdint>
#include <memory>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace spawnsan {

enum class Mode : std::uint8_t { Check, Serial, Parallel, Profile, Witness };

void registerPasses(llvm::PassBuilder &builder, Mode mode, const std::shared_ptr<const SourceFacts> &facts);

} // namespace spawnsan

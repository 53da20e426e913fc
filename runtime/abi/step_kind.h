// What a strand can be stopped in front of.
#pragma once

#include <array>
#include <cstdint>

namespace spawnsan::witness {

/// A call stands for whatever the callee does, to any memory.
enum class StepKind : std::uint32_t { Read, Write, AtomicRead, AtomicWrite, Free, Call };

inline constexpr std::array kStepKindNames{"read", "write", "atomic read", "atomic write", "free", "call"};

inline const char *nameOf(StepKind kind) { return kStepKindNames.at(static_cast<std::size_t>(kind)); }
inline bool onlyReads(StepKind kind) { return kind == StepKind::Read || kind == StepKind::AtomicRead; }
inline bool isAtomic(StepKind kind) { return kind == StepKind::AtomicRead || kind == StepKind::AtomicWrite; }

} // namespace spawnsan::witness

// Every call that the passes emit in profile mode. What compiled code does inline is laid out in tally.h.
#pragma once

#include "runtime/abi/tally.h"

#include <cstddef>

#pragma GCC visibility push(default)
extern "C" {

[[gnu::tls_model("initial-exec")]] extern constinit thread_local spawnsan::span::Tally __spawnsan_tally;

/// Called by each instrumented translation unit as it is loaded.
void __spawnsan_profile_register(spawnsan::span::Counter *counters, std::size_t count) noexcept;

/// Called when the tally's cursor has reached its limit.
[[clang::preserve_most]] void __spawnsan_profile_make_room() noexcept;

// `line` is the counter of the code that makes the call.
void __spawnsan_profile_spawn(const void *region, spawnsan::span::Counter *spawn) noexcept;
void __spawnsan_profile_loop(const void *region, spawnsan::span::Counter *loop, spawnsan::span::Counter *line,
                             std::uint64_t iterations, std::uint64_t grainSize) noexcept;
/// The last thing that a child or an iteration does.
void __spawnsan_profile_child_end(const void *region) noexcept;
void __spawnsan_profile_iteration_end(const void *region) noexcept;
void __spawnsan_profile_sync(const void *region, spawnsan::span::Counter *line) noexcept;

/// Before each call that begins an OpenMP team, task or share of work.
void __spawnsan_profile_construct(spawnsan::span::Counter *construct) noexcept;
}
#pragma GCC visibility pop

// For the models of allocators that a library defines.
#pragma once

#include <cstddef>

namespace spawnsan {

/// In those that keep lists for each worker, where nothing is checked.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local unsigned depthInPools;

/// The size that __spawnsan_pool_take() was given for the block, or zero.
std::size_t takeBackPooled(const void *block);

} // namespace spawnsan

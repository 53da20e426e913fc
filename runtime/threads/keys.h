// What the C library would do as a thread ends. It cannot, since the real thread has run none of the code.
#pragma once

namespace spawnsan::threads {

/// Runs the destructors of the running worker's `thread_local` objects, and then those of its keys.
void destroyThreadsData();

} // namespace spawnsan::threads

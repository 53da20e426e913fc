// What the other waits need of the C library's mutexes.
#pragma once

#include <pthread.h>

namespace spawnsan::threads {

int lockMutex(pthread_mutex_t *mutex);
int unlockMutex(pthread_mutex_t *mutex);

/// A result of pthreads as one of C11's threads.
int asC11Result(int status);

} // namespace spawnsan::threads

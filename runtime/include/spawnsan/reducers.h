/* What the headers that offer reducers include. */
#ifndef SPAWNSAN_REDUCERS_H
#define SPAWNSAN_REDUCERS_H

#include "reducer_keyword.h"

/* Never defined. It tells the compiler to look for reducers even if the keyword is not used. */
void __spawnsan_reducers_included(void);

#endif

/* Runs operators on a pthreadpool. <quern.h> leaves this header out: only programs that include it
 * need pthreadpool. */
#ifndef QUERN_PTHREADPOOL_H
#define QUERN_PTHREADPOOL_H

#include <pthreadpool.h>

#include "quern/threads.h"

static inline void quern_pthreadpool_parallel_for(void* pool, quern_task_fn task, void* context,
                                                  size_t count) {
  pthreadpool_parallelize_1d((pthreadpool_t)pool, task, context, count, 0);
}

static inline struct quern_threads quern_pthreadpool_threads(pthreadpool_t pool) {
  struct quern_threads threads;
  threads.count = pthreadpool_get_threads_count(pool);
  threads.parallel_for = quern_pthreadpool_parallel_for;
  threads.pool = pool;
  return threads;
}

#endif

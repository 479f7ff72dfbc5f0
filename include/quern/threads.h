/* How operators borrow the caller's threads. Quern starts none of its own. */
#ifndef QUERN_THREADS_H
#define QUERN_THREADS_H

#include "quern/base.h"

#define QUERN_MAX_THREADS 1024

QUERN_BEGIN_DECLARATIONS

typedef void (*quern_task_fn)(void* context, size_t index);

/* Calls task(context, i) once for each i below count, in any order and on any threads, and returns
 * when all have finished. Tasks never wait for each other. */
typedef void (*quern_parallel_for_fn)(void* pool, quern_task_fn task, void* context, size_t count);

/* Operators take a pointer to this, or NULL to run on the calling thread alone. The thread count
 * never changes a bit of a result. <quern/pthreadpool.h> has a ready adapter. */
struct quern_threads {
  /* 1 to QUERN_MAX_THREADS. Size the workspace for the same count. */
  size_t count;
  quern_parallel_for_fn parallel_for;
  void* pool;
};

QUERN_END_DECLARATIONS

#endif

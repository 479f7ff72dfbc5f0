// Spreads an operator's tasks over the caller's threads, each with its slice of the workspace.
#ifndef QUERN_OPS_COMMON_PARALLEL_H
#define QUERN_OPS_COMMON_PARALLEL_H

#include "quern/threads.h"

// `scratch` is aligned to a cache line, and no other task uses it meanwhile.
typedef void (*quern_work_fn)(const void* job, size_t task, void* scratch);

// quern_check_run() fills it in.
struct quern_workers {
  const struct quern_threads* threads;
  size_t count;
  char* scratch;
  size_t scratch_stride;
};

static inline size_t quern_count_threads(const struct quern_threads* threads) {
  return threads != NULL ? threads->count : 1;
}

// Calls `work` once for each task below `task_count`, and returns when all are done. Each worker
// starts on its own run of consecutive tasks. So number them in the order of their data: a core
// then reads what it wrote in the call before, and not what lies in another's cache.
void quern_run_tasks(const struct quern_workers* workers, quern_work_fn work, const void* job,
                     size_t task_count);

#endif

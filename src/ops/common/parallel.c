#include "src/ops/common/parallel.h"

#include <stdatomic.h>

#include "src/base/sizes.h"

struct task_queue {
  const struct quern_workers* workers;
  quern_work_fn work;
  const void* job;
  size_t task_count;
  atomic_size_t next_task;
};

// Workers pull tasks, so that a slow core takes fewer and the pool need not number its threads.
static void drain_queue(void* context, size_t worker) {
  struct task_queue* queue = context;
  const struct quern_workers* workers = queue->workers;
  char* scratch =
      workers->scratch == NULL ? NULL : workers->scratch + worker * workers->scratch_stride;
  for (;;) {
    const size_t task = atomic_fetch_add_explicit(&queue->next_task, 1, memory_order_relaxed);
    if (task >= queue->task_count) {
      return;
    }
    queue->work(queue->job, task, scratch);
  }
}

void quern_run_tasks(const struct quern_workers* workers, quern_work_fn work, const void* job,
                     size_t task_count) {
  const size_t busy = size_min(workers->count, task_count);
  if (busy <= 1) {
    for (size_t task = 0; task < task_count; task++) {
      work(job, task, workers->scratch);
    }
    return;
  }
  struct task_queue queue = {workers, work, job, task_count, 0};
  workers->threads->parallel_for(workers->threads->pool, drain_queue, &queue, busy);
}

#include "src/ops/common/parallel.h"

#include <stdatomic.h>
#include <stdbool.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"

// Any more workers than this have their shares in common.
enum { max_shares = 32 };

// Consecutive tasks. Their owner takes them from the front, and other workers from the back.
struct share {
  _Alignas(QUERN_CACHE_LINE) atomic_size_t left;
  atomic_size_t front, back;
};

struct task_queue {
  quern_work_fn work;
  const void* job;
  char* scratch;
  size_t scratch_stride;
  size_t share_count;
  struct share shares[max_shares];
};

static bool reserve_task(struct share* share) {
  size_t left = atomic_load_explicit(&share->left, memory_order_relaxed);
  while (left != 0 && !atomic_compare_exchange_weak(&share->left, &left, left - 1)) {
  }
  return left != 0;
}

// A worker ends by helping the others, so that a slow core takes fewer tasks.
static void drain_queue(void* context, size_t worker) {
  struct task_queue* queue = context;
  char* scratch = queue->scratch == NULL ? NULL : queue->scratch + worker * queue->scratch_stride;
  for (size_t i = 0; i < queue->share_count; i++) {
    struct share* share = &queue->shares[(worker + i) % queue->share_count];
    while (reserve_task(share)) {
      queue->work(queue->job, i == 0 ? share->front++ : --share->back, scratch);
    }
  }
}

static void share_tasks(const struct quern_workers* workers, quern_work_fn work, const void* job,
                        size_t task_count) {
  const size_t busy = size_min(workers->count, task_count);
  const size_t shares = size_min(busy, max_shares);
  // Only the shares in use are set: clearing the rest would show in a small layer.
  struct task_queue queue;
  queue.work = work;
  queue.job = job;
  queue.scratch = workers->scratch;
  queue.scratch_stride = workers->scratch_stride;
  queue.share_count = shares;
  for (size_t i = 0, first = 0; i < shares; i++) {
    const size_t count = task_count / shares + (i < task_count % shares);
    atomic_init(&queue.shares[i].left, count);
    atomic_init(&queue.shares[i].front, first);
    first += count;
    atomic_init(&queue.shares[i].back, first);
  }
  workers->threads->parallel_for(workers->threads->pool, drain_queue, &queue, busy);
}

void quern_run_tasks(const struct quern_workers* workers, quern_work_fn work, const void* job,
                     size_t task_count) {
  if (workers->count > 1 && task_count > 1) {
    share_tasks(workers, work, job, task_count);
    return;
  }
  for (size_t task = 0; task < task_count; task++) {
    work(job, task, workers->scratch);
  }
}

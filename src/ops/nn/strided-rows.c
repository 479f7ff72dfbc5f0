#include "src/ops/nn/strided-rows.h"

// With an exponential or two passes for each, this many are worth handing to another thread.
enum { task_elements = 16384 };

struct job {
  struct quern_strided_rows all;
  quern_strided_rows_fn run;
  const void* context;
  size_t task_rows, task_count, tasks_in_row;
};

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const size_t row = task / job->tasks_in_row * job->task_rows;
  const size_t column = task % job->tasks_in_row * job->task_count;
  struct quern_strided_rows part = job->all;
  part.rows = size_min(job->task_rows, part.rows - row);
  part.count = size_min(job->task_count, part.count - column);
  part.input += row * part.input_stride + column;
  part.output += row * part.output_stride + column;
  if (part.has_second) {
    part.second += row * part.second_stride + column;
  }
  job->run(job->context, &part);
}

enum quern_status quern_check_plain_run(size_t count, const struct quern_span* spans,
                                        const struct quern_threads* threads,
                                        struct quern_workers* workers) {
  return quern_check_run(count, spans, 0, NULL, 0, threads, workers);
}

enum quern_status quern_run_strided_rows(struct quern_strided_rows all, bool is_elementwise,
                                         quern_strided_rows_fn run, const void* context,
                                         const struct quern_threads* threads) {
  const size_t second_stride = all.has_second ? all.second_stride : all.count;
  if (all.input_stride < all.count || all.output_stride < all.count || second_stride < all.count) {
    return quern_status_invalid_stride;
  }
  const struct quern_span spans[] = {
      quern_float_rows(quern_in_place_span(all.input, 0), all.rows, all.count, all.input_stride),
      quern_float_rows(quern_output_span(all.output, 0), all.rows, all.count, all.output_stride),
      quern_float_rows(quern_in_place_span(all.second, 0), all.rows, all.count, second_stride),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_plain_run(all.has_second ? 3 : 2, spans, threads, &workers));
  if (all.rows == 0 || all.count == 0) {
    return quern_status_success;
  }
  if (is_elementwise && all.input_stride == all.count && all.output_stride == all.count &&
      second_stride == all.count) {
    all.count *= all.rows;
    all.rows = 1;
  }
  if (workers.count == 1) {
    run(context, &all);
    return quern_status_success;
  }
  const size_t task_count = is_elementwise ? size_min(all.count, task_elements) : all.count;
  const struct job job = {
      .all = all,
      .run = run,
      .context = context,
      .task_rows = size_divide_up(task_elements, task_count),
      .task_count = task_count,
      .tasks_in_row = size_divide_up(all.count, task_count),
  };
  quern_run_tasks(&workers, run_task, &job,
                  size_divide_up(all.rows, job.task_rows) * job.tasks_in_row);
  return quern_status_success;
}

#include "src/ops/nn/broadcast.h"

#include "src/ops/nn/row-map.h"
#include "src/ops/nn/strided-rows.h"

// Axes of 1 are dropped, so more would make the output too large.
enum { most_axes = 48 };

struct axis {
  size_t size;
  // 0 where an input repeats.
  size_t steps[tensor_count];
};

struct job {
  const struct quern_broadcast* call;
  // The innermost first, whose steps are 0 or 1. There are two at least.
  struct axis axes[most_axes];
  size_t axis_count;
  // Rows are numbered through all the axes but the first.
  size_t rows, task_rows, task_columns, tasks_in_row;
};

static bool continues(const struct axis* inner, const struct axis* outer) {
  bool all = true;
  for (int t = 0; t < tensor_count; t++) {
    all &= outer->steps[t] == inner->steps[t] * inner->size;
  }
  return all;
}

static bool is_contiguous(const struct axis* axis) {
  return axis->steps[in_a] <= 1 && axis->steps[in_b] <= 1 && axis->steps[out] == 1;
}

static void find_axes(size_t rank, const size_t* const shapes[2],
                      const size_t strides[tensor_count], struct job* job) {
  size_t steps[tensor_count] = {1, 1, 1};
  struct axis* last = job->axes;
  *last = (struct axis){1, {1, 1, 1}};
  for (size_t i = rank; i-- > 0;) {
    const size_t sizes[] = {shapes[0][i], shapes[1][i], size_max(shapes[0][i], shapes[1][i])};
    struct axis axis = {.size = sizes[out]};
    for (int t = 0; t < tensor_count; t++) {
      axis.steps[t] = sizes[t] > 1 ? steps[t] : 0;
      steps[t] = i + 1 == rank ? strides[t] : steps[t] * sizes[t];
    }
    if (axis.size == 1) {
      continue;
    }
    if (last->size == 1 && is_contiguous(&axis)) {
      *last = axis;
    } else if (continues(last, &axis)) {
      last->size *= axis.size;
    } else {
      *++last = axis;
    }
  }
  if (last == job->axes) {
    *++last = (struct axis){.size = 1};
  }
  job->axis_count = (size_t)(last - job->axes) + 1;
}

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const struct axis* axes = job->axes;
  const struct quern_broadcast* call = job->call;
  const size_t column = task % job->tasks_in_row * job->task_columns;
  const size_t count = size_min(job->task_columns, axes[0].size - column);
  const size_t first_row = task / job->tasks_in_row * job->task_rows;

  size_t index[most_axes] = {column};
  for (size_t i = 1, rest = first_row; rest != 0; rest /= axes[i++].size) {
    index[i] = rest % axes[i].size;
  }
  for (size_t left = size_min(job->task_rows, job->rows - first_row); left != 0;) {
    size_t at[tensor_count] = {0};
    for (size_t i = 0; i < job->axis_count; i++) {
      at[in_a] += index[i] * axes[i].steps[in_a];
      at[in_b] += index[i] * axes[i].steps[in_b];
      at[out] += index[i] * axes[i].steps[out];
    }
    const size_t size = call->element_size;
    const struct quern_broadcast_block block = {
        .rows = size_min(left, axes[1].size - index[1]),
        .count = count,
        .inputs = {(const char*)call->inputs[in_a] + at[in_a] * size,
                   (const char*)call->inputs[in_b] + at[in_b] * size},
        .output = (char*)call->output + at[out] * size,
        .steps = axes[0].steps,
        .strides = axes[1].steps,
    };
    call->run(call->context, &block);
    left -= block.rows;
    index[1] = 0;
    for (size_t i = 2; i < job->axis_count && ++index[i] == axes[i].size; i++) {
      index[i] = 0;
    }
  }
}

static enum quern_status list_spans(const struct quern_broadcast* call,
                                    struct quern_span spans[tensor_count]) {
  const size_t* const* shapes = call->shapes;
  size_t rows[tensor_count] = {1, 1, 1};
  size_t counts[tensor_count] = {1, 1, 1};
  bool repeats[tensor_count] = {false};
  for (size_t i = 0; i < call->rank; i++) {
    const size_t sizes[] = {shapes[0][i], shapes[1][i], shapes[shapes[0][i] == 1][i]};
    for (int t = 0; t < tensor_count; t++) {
      if (sizes[t] != sizes[out] && sizes[t] != 1) {
        return quern_status_invalid_shape;
      }
      repeats[t] |= sizes[t] != sizes[out];
      rows[t] = size_mul(rows[t], counts[t]);
      counts[t] = sizes[t];
    }
  }
  for (int t = 0; t < tensor_count; t++) {
    if (call->strides[t] < counts[t]) {
      return quern_status_invalid_stride;
    }
    spans[t] = quern_rows_span(spans[t], rows[t], counts[t], call->strides[t], call->element_size);
    spans[t].may_be_output = t != out && !repeats[t];
  }
  return quern_status_success;
}

enum quern_status quern_run_broadcast(const struct quern_broadcast* call,
                                      const struct quern_threads* threads) {
  if (call->shapes[in_a] == NULL || call->shapes[in_b] == NULL) {
    return quern_status_null_pointer;
  }
  if (call->rank == 0) {
    return quern_status_invalid_shape;
  }
  struct quern_span spans[] = {quern_input_span(call->inputs[in_a], 0),
                               quern_input_span(call->inputs[in_b], 0),
                               quern_output_span(call->output, 0)};
  QUERN_RETURN_IF_ERROR(list_spans(call, spans));
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_plain_run(tensor_count, spans, threads, &workers));
  if (spans[out].size == 0) {
    return quern_status_success;
  }

  // Most of it is axes that are never read, so it is not cleared.
  struct job job;
  job.call = call;
  find_axes(call->rank, call->shapes, call->strides, &job);
  job.rows = 1;
  for (size_t i = 1; i < job.axis_count; i++) {
    job.rows *= job.axes[i].size;
  }
  job.task_columns = size_min(job.axes[0].size, QUERN_ELEMENTWISE_TASK);
  job.task_rows = size_divide_up(QUERN_ELEMENTWISE_TASK, job.task_columns);
  job.tasks_in_row = size_divide_up(job.axes[0].size, job.task_columns);
  quern_run_tasks(&workers, run_task, &job,
                  size_divide_up(job.rows, job.task_rows) * job.tasks_in_row);
  return quern_status_success;
}

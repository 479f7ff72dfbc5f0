// The shapes become the fewest axes that say the same, and a kernel takes the innermost two.
#include "quern/binary.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/row-map.h"
#include "src/ops/nn/strided-rows.h"
#include "src/ukernels/elementwise/f32_vbinary/binary.h"

enum {
  // Axes of 1 are dropped, so more would make the output too large.
  most_axes = 46,
  // Rows shorter than this are joined, by writing out what repeats in this many floats of stack.
  short_row = 32,
  staged_elements = 1024,
};

// The places of the three tensors in the arrays below.
enum { in_a, in_b, out, tensor_count };

struct quern_binary {
  const struct quern_f32_vbinary_config* kernels;
  enum quern_binary_operation operation;
};

struct axis {
  size_t size;
  // 0 where an input repeats.
  size_t steps[tensor_count];
};

struct job {
  const struct quern_binary* op;
  const float* inputs[2];
  float* output;
  // The innermost first, whose steps are 0 or 1. There are two at least.
  struct axis axes[most_axes];
  size_t axis_count;
  // Rows are numbered through all the axes but the first.
  size_t rows, task_rows, task_columns, tasks_in_row;
};

enum quern_status quern_create_binary(const struct quern_binary_options* options,
                                      struct quern_binary** op) {
  struct quern_binary_options o = quern_default_binary_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_binary_options, operation), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if ((unsigned)o.operation > quern_binary_operation_divide) {
    return quern_status_invalid_enum;
  }
  struct quern_binary* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_binary){quern_get_f32_vbinary_config(), o.operation};
  *op = created;
  return quern_status_success;
}

void quern_delete_binary(struct quern_binary* op) { quern_free(op); }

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

// Whether it pays to take `rows` rows as one, and the tensors that do not repeat allow it.
static bool joins_rows(const struct job* job, size_t rows) {
  const struct axis* inner = &job->axes[0];
  const struct axis* outer = &job->axes[1];
  bool joins = inner->size < short_row && rows >= 32 && outer->steps[out] == inner->size;
  for (int t = in_a; t <= in_b; t++) {
    joins &= inner->steps[t] == 0 || outer->steps[t] == 0 || outer->steps[t] == inner->size;
  }
  return joins;
}

static void repeat_row(size_t rows, size_t count, const float* row, float* copies) {
  memcpy(copies, row, count * sizeof(float));
  for (size_t done = 1; done < rows; done *= 2) {
    memcpy(copies + done * count, copies, size_min(done, rows - done) * count * sizeof(float));
  }
}

static void run_joined(const struct job* job, size_t rows, const float* const inputs[2],
                       float* output) {
  const struct quern_f32_vbinary_config* kernels = job->op->kernels;
  const size_t count = job->axes[0].size;
  // A multiple of 16 rows keeps the vectors as aligned as they were.
  const size_t height = size_min(staged_elements / 16 / count, size_divide_up(rows, 64)) * 16;
  _Alignas(QUERN_CACHE_LINE) float staged[2][staged_elements + QUERN_SPREAD_SLACK];
  for (size_t first = 0; first < rows; first += height) {
    const size_t taken = size_min(height, rows - first);
    const float* operands[2];
    for (int t = in_a; t <= in_b; t++) {
      const size_t stride = job->axes[1].steps[t];
      const float* input = inputs[t] + first * stride;
      operands[t] = staged[t];
      if (job->axes[0].steps[t] == 0) {
        kernels->spread(taken, count, input, stride, staged[t]);
      } else if (stride != 0) {
        operands[t] = input;
      } else if (first == 0) {
        repeat_row(taken, count, input, staged[t]);
      }
    }
    kernels->rows[job->op->operation][quern_binary_form_arrays](
        1, taken * count, operands[in_a], 0, operands[in_b], 0, output + first * count, 0);
  }
}

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const struct axis* axes = job->axes;
  const enum quern_binary_form form = axes[0].steps[in_a] == 0   ? quern_binary_form_a
                                      : axes[0].steps[in_b] == 0 ? quern_binary_form_b
                                                                 : quern_binary_form_arrays;
  const quern_f32_binary_rows_fn ukernel = job->op->kernels->rows[job->op->operation][form];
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
    const float* const inputs[] = {job->inputs[in_a] + at[in_a], job->inputs[in_b] + at[in_b]};
    const size_t rows = size_min(left, axes[1].size - index[1]);
    if (joins_rows(job, rows)) {
      run_joined(job, rows, inputs, job->output + at[out]);
    } else {
      ukernel(rows, count, inputs[in_a], axes[1].steps[in_a], inputs[in_b], axes[1].steps[in_b],
              job->output + at[out], axes[1].steps[out]);
    }
    left -= rows;
    index[1] = 0;
    for (size_t i = 2; i < job->axis_count && ++index[i] == axes[i].size; i++) {
      index[i] = 0;
    }
  }
}

static enum quern_status list_spans(size_t rank, const size_t* const shapes[2],
                                    const size_t strides[tensor_count],
                                    struct quern_span spans[tensor_count]) {
  size_t rows[tensor_count] = {1, 1, 1};
  size_t counts[tensor_count] = {1, 1, 1};
  bool repeats[tensor_count] = {false};
  for (size_t i = 0; i < rank; i++) {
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
    if (strides[t] < counts[t]) {
      return quern_status_invalid_stride;
    }
    spans[t] = quern_float_rows(spans[t], rows[t], counts[t], strides[t]);
    spans[t].may_be_output = t != out && !repeats[t];
  }
  return quern_status_success;
}

enum quern_status quern_run_binary(const struct quern_binary* op, size_t rank,
                                   const size_t* a_shape, const size_t* b_shape, const float* a,
                                   size_t a_stride, const float* b, size_t b_stride, float* output,
                                   size_t output_stride, const struct quern_threads* threads) {
  if (op == NULL || a_shape == NULL || b_shape == NULL) {
    return quern_status_null_pointer;
  }
  if (rank == 0) {
    return quern_status_invalid_shape;
  }
  const size_t* const shapes[] = {a_shape, b_shape};
  const size_t strides[] = {a_stride, b_stride, output_stride};
  struct quern_span spans[] = {quern_input_span(a, 0), quern_input_span(b, 0),
                               quern_output_span(output, 0)};
  QUERN_RETURN_IF_ERROR(list_spans(rank, shapes, strides, spans));
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_plain_run(tensor_count, spans, threads, &workers));
  if (spans[out].size == 0) {
    return quern_status_success;
  }

  // Most of it is axes that are never read, so it is not cleared.
  struct job job;
  job.op = op;
  job.inputs[in_a] = a;
  job.inputs[in_b] = b;
  job.output = output;
  find_axes(rank, shapes, strides, &job);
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

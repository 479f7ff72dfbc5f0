#include "quern/transpose.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/row-map.h"
#include "src/ops/nn/strided-rows.h"
#include "src/ukernels/elementwise/f32_transpose/transpose.h"
#include "src/ukernels/image/interleave/interleave.h"

struct quern_transpose {
  const struct quern_f32_transpose_config* transpose;
  const struct quern_interleave_config* interleave;
};

enum quern_status quern_create_transpose(const struct quern_transpose_options* options,
                                         struct quern_transpose** op) {
  struct quern_transpose_options o = quern_default_transpose_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_transpose_options, struct_size), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_transpose* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created =
      (struct quern_transpose){quern_get_f32_transpose_config(), quern_get_interleave_config()};
  *op = created;
  return quern_status_success;
}

// Each matrix is cut into pieces along its longer side.
struct job {
  const struct quern_transpose* op;
  size_t rows, columns;
  const float* input;
  float* output;
  size_t input_stride, output_stride;
  size_t piece_length, pieces_in_matrix, pieces, pieces_in_task;
};

static void transpose(const struct job* job, size_t rows, size_t columns, const float* input,
                      float* output) {
  const size_t from = job->input_stride;
  const size_t to = job->output_stride;
  if ((rows == 1 && to == 1) || (columns == 1 && from == 1)) {
    memcpy(output, input, rows * columns * sizeof(float));
  } else if (rows == 3 && to == 3) {
    job->op->interleave->merge(columns, rows, sizeof(float), output, input,
                               (ptrdiff_t)(from * sizeof(float)));
  } else if (columns <= 3 && from == columns) {
    job->op->interleave->split(rows, columns, sizeof(float), input, output,
                               (ptrdiff_t)(to * sizeof(float)));
  } else {
    job->op->transpose->ukernel(rows, columns, input, from, output, to, false);
  }
}

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const size_t end = size_min((task + 1) * job->pieces_in_task, job->pieces);
  for (size_t piece = task * job->pieces_in_task; piece < end; piece++) {
    const size_t matrix = piece / job->pieces_in_matrix;
    const size_t first = piece % job->pieces_in_matrix * job->piece_length;
    const float* input = job->input + matrix * job->rows * job->input_stride;
    float* output = job->output + matrix * job->columns * job->output_stride;
    if (job->rows > job->columns) {
      transpose(job, size_min(job->piece_length, job->rows - first), job->columns,
                input + first * job->input_stride, output + first);
    } else {
      transpose(job, job->rows, size_min(job->piece_length, job->columns - first), input + first,
                output + first * job->output_stride);
    }
  }
}

enum quern_status quern_run_transpose(const struct quern_transpose* op, size_t batch, size_t rows,
                                      size_t columns, const float* input, size_t input_stride,
                                      float* output, size_t output_stride,
                                      const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (input_stride < columns || output_stride < rows) {
    return quern_status_invalid_stride;
  }
  const struct quern_span spans[] = {
      quern_float_rows(quern_input_span(input, 0), size_mul(batch, rows), columns, input_stride),
      quern_float_rows(quern_output_span(output, 0), size_mul(batch, columns), rows, output_stride),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_plain_run(QUERN_COUNT_OF(spans), spans, threads, &workers));
  if (batch == 0 || rows == 0 || columns == 0) {
    return quern_status_success;
  }
  const size_t longer = size_max(rows, columns);
  const size_t shorter = size_min(rows, columns);
  struct job job = {
      .op = op,
      .rows = rows,
      .columns = columns,
      .input = input,
      .output = output,
      .input_stride = input_stride,
      .output_stride = output_stride,
      // Whole blocks of the kernel.
      .piece_length = size_round_up(size_divide_up(QUERN_ELEMENTWISE_TASK, shorter), 128),
      .pieces_in_task = size_divide_up(QUERN_ELEMENTWISE_TASK, rows * columns),
  };
  job.pieces_in_matrix = size_divide_up(longer, job.piece_length);
  job.pieces = batch * job.pieces_in_matrix;
  quern_run_tasks(&workers, run_task, &job, size_divide_up(job.pieces, job.pieces_in_task));
  return quern_status_success;
}

void quern_delete_transpose(struct quern_transpose* op) { quern_free(op); }

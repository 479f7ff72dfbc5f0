#include "quern/gemm.h"

#include <math.h>

#include "quern/gemm-ukernel.h"
#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"

// A block of B is packed, then met by strips of A. Both stay in L2. The depth is the same on every
// machine, since it decides the order of the sums.
enum { block_depth = 256, block_columns = 256, strip_rows = 60 };

struct quern_gemm {
  struct quern_gemm_options options;
  const struct quern_f32_gemm_config* config;
};

struct matrix {
  const float* data;
  size_t row_step, column_step;
};

struct gemm_job {
  const struct quern_gemm* op;
  size_t m, n, k;
  struct matrix a, b;
  float* c;
  size_t c_stride;
  size_t task_rows, column_blocks;
};

enum quern_status quern_create_gemm(const struct quern_gemm_options* options,
                                    struct quern_gemm** op) {
  struct quern_gemm_options o = quern_default_gemm_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_gemm_options, accumulate), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_gemm* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_gemm){o, quern_get_f32_gemm_config()};
  *op = created;
  return quern_status_success;
}

static size_t packed_count(const struct quern_gemm* op, size_t n, size_t k) {
  return op->config->packed_count(size_min(n, block_columns), size_min(k, block_depth));
}

static size_t scratch_size(const struct quern_gemm* op, size_t m, size_t n, size_t k) {
  const size_t strip =
      op->options.transpose_a ? size_min(m, strip_rows) * size_min(k, block_depth) : 0;
  return (packed_count(op, n, k) + strip) * sizeof(float);
}

enum quern_status quern_get_gemm_workspace_size(const struct quern_gemm* op, size_t m, size_t n,
                                                size_t k, size_t thread_count,
                                                size_t* workspace_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_size_workspace(scratch_size(op, m, n, k), thread_count, workspace_size);
}

static struct matrix submatrix(struct matrix matrix, size_t row, size_t column) {
  matrix.data += row * matrix.row_step + column * matrix.column_step;
  return matrix;
}

static struct matrix copy_by_rows(struct matrix source, size_t rows, size_t columns, float* copy) {
  for (size_t j = 0; j < columns; j++) {
    for (size_t i = 0; i < rows; i++) {
      copy[i * columns + j] = source.data[i * source.row_step + j * source.column_step];
    }
  }
  return (struct matrix){copy, columns, 1};
}

static void run_task(const void* context, size_t task, void* scratch) {
  const struct gemm_job* job = context;
  const struct quern_f32_gemm_config* config = job->op->config;
  const size_t first_row = task / job->column_blocks * job->task_rows;
  const size_t end_row = size_min(first_row + job->task_rows, job->m);
  const size_t column = task % job->column_blocks * block_columns;
  const size_t columns = size_min(job->n - column, block_columns);
  float* packed = scratch;
  for (size_t start = 0; start < job->k; start += block_depth) {
    const size_t depth = size_min(job->k - start, block_depth);
    const struct matrix b = submatrix(job->b, start, column);
    config->pack(columns, depth, b.data, b.row_step, b.column_step, packed);
    for (size_t row = first_row; row < end_row; row += strip_rows) {
      const size_t rows = size_min(end_row - row, strip_rows);
      struct matrix a = submatrix(job->a, row, start);
      if (job->op->options.transpose_a) {
        a = copy_by_rows(a, rows, depth, packed + packed_count(job->op, job->n, job->k));
      }
      float* c = job->c + row * job->c_stride + column;
      const struct quern_f32_gemm_epilogue add = {NULL, c, job->c_stride, -INFINITY, INFINITY};
      const bool adds = start != 0 || job->op->options.accumulate;
      config->ukernel(rows, columns, depth, a.data, a.row_step, packed, c, job->c_stride,
                      adds ? &add : NULL);
    }
  }
}

// Describes a matrix of `rows` × `columns` once it is transposed, and the bytes that it spans.
static enum quern_status read_matrix(const float* data, size_t rows, size_t columns, size_t stride,
                                     bool transposed, struct matrix* matrix,
                                     struct quern_span* span) {
  const size_t lines = transposed ? columns : rows;
  const size_t length = transposed ? rows : columns;
  *span = quern_input_span(data, size_mul(length, sizeof(float)));
  quern_repeat_span(span, lines, size_mul(stride, sizeof(float)));
  if (!size_fits(span->size, 1)) {
    return quern_status_size_overflow;
  }
  *matrix = (struct matrix){data, transposed ? 1 : stride, transposed ? stride : 1};
  return span->size != 0 && stride < length ? quern_status_invalid_stride : quern_status_success;
}

enum quern_status quern_run_gemm(const struct quern_gemm* op, size_t m, size_t n, size_t k,
                                 const float* a, size_t a_stride, const float* b, size_t b_stride,
                                 float* c, size_t c_stride, void* workspace, size_t workspace_size,
                                 const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct gemm_job job = {.op = op, .m = m, .n = n, .k = k, .c = c, .c_stride = c_stride};
  struct matrix output;
  struct quern_span spans[3];
  QUERN_RETURN_IF_ERROR(read_matrix(a, m, k, a_stride, op->options.transpose_a, &job.a, &spans[0]));
  QUERN_RETURN_IF_ERROR(read_matrix(b, k, n, b_stride, op->options.transpose_b, &job.b, &spans[1]));
  QUERN_RETURN_IF_ERROR(read_matrix(c, m, n, c_stride, false, &output, &spans[2]));
  spans[2].is_written = true;
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size(op, m, n, k),
                                        workspace, workspace_size, threads, &workers));
  if (m == 0 || n == 0) {
    return quern_status_success;
  }
  for (size_t i = 0; k == 0 && !op->options.accumulate && i < m; i++) {
    memset(c + i * c_stride, 0, n * sizeof(float));
  }

  // Each task packs its own B, so rows are split only as far as keeps every thread busy.
  job.column_blocks = size_divide_up(n, block_columns);
  const size_t row_blocks =
      job.column_blocks % workers.count == 0
          ? 1
          : size_min(workers.count, size_divide_up(4 * workers.count, job.column_blocks));
  job.task_rows = size_round_up(size_divide_up(m, row_blocks), op->config->mr);
  quern_run_tasks(&workers, run_task, &job, size_divide_up(m, job.task_rows) * job.column_blocks);
  return quern_status_success;
}

void quern_delete_gemm(struct quern_gemm* op) { quern_free(op); }

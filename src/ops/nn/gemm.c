#include "quern/gemm.h"

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/scratch.h"
#include "src/ops/nn/matmul.h"

struct quern_gemm {
  struct quern_gemm_options options;
  const struct quern_matmul_config *matmul, *inner_product;
};

// The multiply-adds that repay a task.
enum { task_steps = 1 << 16 };
enum { flipped_floats = 4096 };

struct product {
  const struct quern_gemm* op;
  size_t m, n, k;
  const float *a, *b;
  float* c;
  size_t a_stride, b_stride, c_stride;
};

// Steps are in bytes.
struct matrix {
  const void* data;
  size_t row_step, column_step;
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
  *created =
      (struct quern_gemm){o, quern_get_f32_matmul_config(), quern_get_f32_inner_product_config()};
  *op = created;
  return quern_status_success;
}

static struct matrix transpose(struct matrix matrix) {
  return (struct matrix){matrix.data, matrix.column_step, matrix.row_step};
}

static struct matrix matrix_of(const float* data, size_t stride, bool transposed) {
  const struct matrix stored = {data, stride * sizeof(float), sizeof(float)};
  return transposed ? transpose(stored) : stored;
}

// Inner products read the larger operand in place if it runs along the depth. They end by adding
// across the lanes, which only enough depth repays.
static const struct quern_matmul_config* choose_config(const struct quern_gemm* op, size_t m,
                                                       size_t n, size_t k) {
  const struct quern_gemm_options* o = &op->options;
  const bool few_rows = m <= quern_few_rows && (o->transpose_b || n == 1) && k >= 16 * m;
  const bool few_columns = n <= 4 && !o->transpose_a && k >= 16 * (n - 1);
  return few_rows || few_columns ? op->inner_product : op->matmul;
}

static size_t scratch_size(const struct quern_gemm* op, size_t m, size_t n, size_t k) {
  return quern_matmul_scratch_size(choose_config(op, m, n, k), m, n, k, op->options.transpose_a);
}

enum quern_status quern_get_gemm_workspace_size(const struct quern_gemm* op, size_t m, size_t n,
                                                size_t k, size_t thread_count,
                                                size_t* workspace_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_size_workspace(scratch_size(op, m, n, k), thread_count, workspace_size);
}

// The bytes of a matrix that is `rows` × `columns` once it is transposed.
static inline enum quern_status span_matrix(const float* data, size_t rows, size_t columns,
                                            size_t stride, bool transposed,
                                            struct quern_span* span) {
  const size_t length = transposed ? rows : columns;
  *span = quern_input_span(data, size_mul(length, sizeof(float)));
  quern_repeat_span(span, transposed ? columns : rows, size_mul(stride, sizeof(float)));
  if (!size_fits(span->size, 1)) {
    return quern_status_size_overflow;
  }
  return span->size != 0 && stride < length ? quern_status_invalid_stride : quern_status_success;
}

// Of A, B and C.
static inline enum quern_status span_product(const struct product* p, struct quern_span spans[3]) {
  const struct quern_gemm_options* o = &p->op->options;
  QUERN_RETURN_IF_ERROR(span_matrix(p->a, p->m, p->k, p->a_stride, o->transpose_a, &spans[0]));
  QUERN_RETURN_IF_ERROR(span_matrix(p->b, p->k, p->n, p->b_stride, o->transpose_b, &spans[1]));
  QUERN_RETURN_IF_ERROR(span_matrix(p->c, p->m, p->n, p->c_stride, false, &spans[2]));
  spans[2].is_written = true;
  return quern_status_success;
}

// The output's rows are `output_stride` apart.
static inline void multiply_matrices(const struct product* p,
                                     const struct quern_matmul_config* config, size_t rows,
                                     size_t columns, struct matrix left, struct matrix right,
                                     float* output, size_t output_stride,
                                     const struct quern_workers* workers) {
  const struct quern_changing_operands operands = {
      .config = config,
      .shape = quern_plain_matrix(columns, p->k, right.column_step, right.row_step),
      .weights = right.data,
      .input_depth_step = left.column_step,
      .copier = p->op->inner_product,
  };
  struct quern_matmul matmul = {
      .input = left.data,
      .output = output,
      .epilogue = quern_no_epilogue(),
      .geometry = NULL,
      .rows = rows,
      .input_step = left.row_step,
      .output_step = output_stride * sizeof(float),
      .padding = 0,
      .packed = NULL,
      .changing = &operands,
  };
  matmul.epilogue.addend = p->op->options.accumulate ? output : NULL;
  quern_run_matmul(&matmul, workers);
}

// Cᵀ = Bᵀ·Aᵀ reads a transposed A in place, if C has few columns. These are C's `rows`, and the
// rows of `output` are their columns.
static void multiply_flipped(const struct product* p, struct quern_range rows, float* output,
                             const struct quern_workers* workers) {
  const struct matrix left = transpose(matrix_of(p->b, p->b_stride, p->op->options.transpose_b));
  const struct matrix right = matrix_of(p->a + rows.first, p->a_stride, false);
  const size_t count = range_count(rows);
  multiply_matrices(p, p->op->matmul, p->n, count, left, right, output, count, workers);
}

struct flipped_job {
  const struct product* product;
  size_t task_rows;
};

// Unless C is one dense column, a part of Cᵀ stands on the stack.
static void multiply_flipped_part(const void* context, size_t task, void* scratch) {
  const struct flipped_job* job = context;
  const struct product* p = job->product;
  const struct quern_range rows = range_part(p->m, job->task_rows, task);
  const struct quern_plain_weights part =
      quern_plain_matrix(p->n, range_count(rows), sizeof(float), p->c_stride * sizeof(float));
  float* c = p->c + rows.first * p->c_stride;
  _Alignas(QUERN_CACHE_LINE) float flipped[flipped_floats];
  if (p->op->options.accumulate) {
    p->op->inner_product->pack(&part, c, flipped);
  }
  multiply_flipped(p, rows, flipped, &(struct quern_workers){.count = 1, .scratch = scratch});
  p->op->inner_product->unpack(&part, flipped, c);
}

// C is not empty.
static void multiply(const struct product* p, const struct quern_workers* workers) {
  const struct quern_gemm_options* o = &p->op->options;
  const size_t m = p->m, n = p->n, k = p->k;
  if (k == 0) {
    for (size_t i = 0; !o->accumulate && i < m; i++) {
      memset(p->c + i * p->c_stride, 0, n * sizeof(float));
    }
    return;
  }
  const struct quern_matmul_config* config = choose_config(p->op, m, n, k);
  const bool may_flip = config == p->op->matmul && o->transpose_a && n <= config->pixels;
  if (may_flip && n == 1 && p->c_stride == 1) {
    multiply_flipped(p, (struct quern_range){0, m}, p->c, workers);
  } else if (may_flip && m >= 32 && k >= 4 * n) {
    const size_t share = size_round_up(size_divide_up(m, workers->count), 64);
    const struct flipped_job job = {p, size_min(share, flipped_floats / n / 64 * 64)};
    quern_run_tasks(workers, multiply_flipped_part, &job, size_divide_up(m, job.task_rows));
  } else {
    multiply_matrices(p, config, m, n, matrix_of(p->a, p->a_stride, o->transpose_a),
                      matrix_of(p->b, p->b_stride, o->transpose_b), p->c, p->c_stride, workers);
  }
}

enum quern_status quern_run_gemm(const struct quern_gemm* op, size_t m, size_t n, size_t k,
                                 const float* a, size_t a_stride, const float* b, size_t b_stride,
                                 float* c, size_t c_stride, void* workspace, size_t workspace_size,
                                 const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct product product = {op, m, n, k, a, b, c, a_stride, b_stride, c_stride};
  struct quern_span spans[3];
  QUERN_RETURN_IF_ERROR(span_product(&product, spans));
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size(op, m, n, k),
                                        workspace, workspace_size, threads, &workers));
  if (m != 0 && n != 0) {
    multiply(&product, &workers);
  }
  return quern_status_success;
}

struct batch {
  struct product first;
  // Of A, B and C.
  size_t strides[3];
  // Those that each take one thread.
  size_t whole_products, products_a_task;
};

static void multiply_item(const struct batch* batch, size_t item,
                          const struct quern_workers* workers) {
  struct product product = batch->first;
  // With no depth, these may be NULL.
  if (product.k != 0) {
    product.a += item * batch->strides[0];
    product.b += item * batch->strides[1];
  }
  product.c += item * batch->strides[2];
  multiply(&product, workers);
}

static void multiply_whole_products(const void* context, size_t task, void* scratch) {
  const struct batch* batch = context;
  const struct quern_workers alone = {.count = 1, .scratch = scratch};
  const struct quern_range items = range_part(batch->whole_products, batch->products_a_task, task);
  for (size_t item = items.first; item < items.end; item++) {
    multiply_item(batch, item, &alone);
  }
}

enum quern_status quern_run_gemm_batch(const struct quern_gemm* op, size_t batch, size_t m,
                                       size_t n, size_t k, const float* a, size_t a_batch_stride,
                                       size_t a_stride, const float* b, size_t b_batch_stride,
                                       size_t b_stride, float* c, size_t c_batch_stride,
                                       size_t c_stride, void* workspace, size_t workspace_size,
                                       const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct batch job = {.first = {op, m, n, k, a, b, c, a_stride, b_stride, c_stride},
                      .strides = {a_batch_stride, b_batch_stride, c_batch_stride}};
  struct quern_span spans[3];
  QUERN_RETURN_IF_ERROR(span_product(&job.first, spans));
  for (size_t i = 0; i < QUERN_COUNT_OF(spans); i++) {
    quern_repeat_span(&spans[i], batch, size_mul(job.strides[i], sizeof(float)));
  }
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size(op, m, n, k),
                                        workspace, workspace_size, threads, &workers));
  if (spans[2].size == 0) {
    return quern_status_success;
  }
  if (!quern_span_axes_nest(&spans[2])) {
    return quern_status_invalid_stride;
  }

  // A thread of its own spares a product the repeated packing. Large ones that are left over after
  // the last full round are shared instead.
  const size_t steps = size_mul3(m, n, size_max(k, 1));
  job.whole_products = batch - (steps >= 4 * (size_t)task_steps ? batch % workers.count : 0);
  job.products_a_task = size_divide_up(task_steps, steps);
  quern_run_tasks(&workers, multiply_whole_products, &job,
                  size_divide_up(job.whole_products, job.products_a_task));
  for (size_t item = job.whole_products; item < batch; item++) {
    multiply_item(&job, item, &workers);
  }
  return quern_status_success;
}

void quern_delete_gemm(struct quern_gemm* op) { quern_free(op); }

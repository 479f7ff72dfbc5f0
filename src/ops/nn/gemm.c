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

enum quern_status quern_run_gemm(const struct quern_gemm* op, size_t m, size_t n, size_t k,
                                 const float* a, size_t a_stride, const float* b, size_t b_stride,
                                 float* c, size_t c_stride, void* workspace, size_t workspace_size,
                                 const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_gemm_options* o = &op->options;
  struct quern_span spans[3];
  QUERN_RETURN_IF_ERROR(span_matrix(a, m, k, a_stride, o->transpose_a, &spans[0]));
  QUERN_RETURN_IF_ERROR(span_matrix(b, k, n, b_stride, o->transpose_b, &spans[1]));
  QUERN_RETURN_IF_ERROR(span_matrix(c, m, n, c_stride, false, &spans[2]));
  spans[2].is_written = true;
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size(op, m, n, k),
                                        workspace, workspace_size, threads, &workers));
  if (m == 0 || n == 0) {
    return quern_status_success;
  }
  if (k == 0) {
    for (size_t i = 0; !o->accumulate && i < m; i++) {
      memset(c + i * c_stride, 0, n * sizeof(float));
    }
    return quern_status_success;
  }

  const struct quern_matmul_config* config = choose_config(op, m, n, k);
  const struct matrix left = matrix_of(a, a_stride, o->transpose_a);
  const struct matrix right = matrix_of(b, b_stride, o->transpose_b);
  // A dense column is also a row: Cᵀ = Bᵀ·Aᵀ then reads a transposed A in place.
  const bool flips = config == op->matmul && o->transpose_a && n == 1 && c_stride == 1;
  const struct matrix input = flips ? transpose(right) : left;
  const struct matrix weights = flips ? transpose(left) : right;
  const struct quern_changing_operands operands = {
      .config = config,
      .shape = quern_plain_matrix(flips ? m : n, k, weights.column_step, weights.row_step),
      .weights = weights.data,
      .input_depth_step = input.column_step,
      .copier = op->inner_product,
  };
  struct quern_epilogue epilogue = quern_no_epilogue();
  epilogue.addend = o->accumulate ? c : NULL;
  const struct quern_matmul matmul = {
      .input = input.data,
      .output = c,
      .epilogue = epilogue,
      .geometry = NULL,
      .rows = flips ? 1 : m,
      .input_step = input.row_step,
      .output_step = c_stride * sizeof(float),
      .padding = 0,
      .packed = NULL,
      .changing = &operands,
  };
  quern_run_matmul(&matmul, &workers);
  return quern_status_success;
}

void quern_delete_gemm(struct quern_gemm* op) { quern_free(op); }

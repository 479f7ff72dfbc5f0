#include "quern/int8-binary.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/broadcast.h"
#include "src/ops/nn/quantization.h"
#include "src/ukernels/elementwise/i8_vbinary/binary.h"

// The kernels take two arrays, so what repeats is written out, in this many bytes of stack.
enum { staged_size = 4096 };

struct quern_int8_binary {
  struct quern_binary_plan plan;
  const struct quern_i8_vbinary_config* kernels;
};

static enum quern_status check_options(const struct quern_int8_binary_options* o) {
  if ((unsigned)o->operation > quern_binary_operation_multiply) {
    return quern_status_invalid_enum;
  }
  QUERN_RETURN_IF_ERROR(quern_check_int8_rounding(o->rounding));
  QUERN_RETURN_IF_ERROR(quern_check_int8_clamp(o->output_min, o->output_max));
  if (o->operation == quern_binary_operation_add) {
    QUERN_RETURN_IF_ERROR(quern_check_rescale(o->a, o->output));
    return quern_check_rescale(o->b, o->output);
  }
  QUERN_RETURN_IF_ERROR(quern_check_quantization(o->a));
  QUERN_RETURN_IF_ERROR(quern_check_quantization(o->b));
  QUERN_RETURN_IF_ERROR(quern_check_quantization(o->output));
  const bool overflows = o->a.scale * o->b.scale / o->output.scale > FLT_MAX;
  return overflows && o->rounding == quern_int8_rounding_float ? quern_status_invalid_scale
                                                               : quern_status_success;
}

enum quern_status quern_create_int8_binary(const struct quern_int8_binary_options* options,
                                           struct quern_int8_binary** op) {
  struct quern_int8_binary_options o = quern_default_int8_binary_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_int8_binary_options, rounding), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(check_options(&o));
  struct quern_int8_binary* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_int8_binary){quern_plan_binary(&o), quern_get_i8_vbinary_config()};
  *op = created;
  return quern_status_success;
}

// The `rows` by `count` elements of an input from (row, column), with nothing between them.
static const int8_t* stage(const struct quern_broadcast_block* block, int t, size_t row,
                           size_t column, size_t rows, size_t count, int8_t* staged) {
  const size_t stride = block->strides[t];
  const int8_t* input = (const int8_t*)block->inputs[t] + row * stride + column * block->steps[t];
  if (block->steps[t] == 0) {
    // A row's first part is its longest, and serves for the rest.
    for (size_t i = 0; i < rows && column == 0; i++) {
      memset(staged + i * count, input[i * stride], count);
    }
    return staged;
  }
  if (stride != 0 || rows == 1) {
    return input;
  }
  if (row == 0) {
    quern_repeat_row(rows, count, input, staged);
  }
  return staged;
}

static void run_block(const void* context, const struct quern_broadcast_block* block) {
  const struct quern_int8_binary* op = context;
  const bool spreads = block->steps[in_a] == 0 || block->steps[in_b] == 0;
  const size_t width = spreads ? staged_size : block->count;
  // Short rows are joined, so that the kernel has whole vectors to work on.
  const size_t height = quern_rows_join(block) ? size_max(staged_size / block->count, 1) : 1;
  _Alignas(QUERN_CACHE_LINE) int8_t staged[2][staged_size];
  for (size_t row = 0; row < block->rows; row += height) {
    const size_t rows = size_min(height, block->rows - row);
    for (size_t column = 0; column < block->count; column += width) {
      const size_t count = size_min(width, block->count - column);
      op->kernels->ukernels[op->plan.method](
          rows * count, stage(block, in_a, row, column, rows, count, staged[in_a]),
          stage(block, in_b, row, column, rows, count, staged[in_b]),
          (int8_t*)block->output + row * block->strides[out] + column, &op->plan);
    }
  }
}

enum quern_status quern_run_int8_binary(const struct quern_int8_binary* op, size_t rank,
                                        const size_t* a_shape, const size_t* b_shape,
                                        const int8_t* a, size_t a_stride, const int8_t* b,
                                        size_t b_stride, int8_t* output, size_t output_stride,
                                        const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_broadcast call = {
      .run = run_block,
      .context = op,
      .element_size = sizeof *output,
      .rank = rank,
      .shapes = {a_shape, b_shape},
      .inputs = {a, b},
      .output = output,
      .strides = {a_stride, b_stride, output_stride},
  };
  return quern_run_broadcast(&call, threads);
}

void quern_delete_int8_binary(struct quern_int8_binary* op) { quern_free(op); }

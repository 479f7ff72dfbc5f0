#include "quern/binary.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/broadcast.h"
#include "src/ukernels/elementwise/f32_vbinary/binary.h"

// Rows shorter than this are joined, by writing out what repeats in this many floats of stack.
enum { short_row = 32, staged_elements = 1024 };

struct quern_binary {
  const struct quern_f32_vbinary_config* kernels;
  enum quern_binary_operation operation;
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

static void run_joined(const struct quern_binary* op, const struct quern_broadcast_block* block) {
  const size_t rows = block->rows, count = block->count;
  // A multiple of 16 rows keeps the vectors as aligned as they were.
  const size_t height = size_min(staged_elements / 16 / count, size_divide_up(rows, 64)) * 16;
  _Alignas(QUERN_CACHE_LINE) float staged[2][staged_elements + QUERN_SPREAD_SLACK];
  for (size_t first = 0; first < rows; first += height) {
    const size_t taken = size_min(height, rows - first);
    const float* operands[2];
    for (int t = in_a; t <= in_b; t++) {
      const size_t stride = block->strides[t];
      const float* input = (const float*)block->inputs[t] + first * stride;
      operands[t] = staged[t];
      if (block->steps[t] == 0) {
        op->kernels->spread(taken, count, input, stride, staged[t]);
      } else if (stride != 0) {
        operands[t] = input;
      } else if (first == 0) {
        quern_repeat_row(taken, count * sizeof *input, input, staged[t]);
      }
    }
    op->kernels->rows[op->operation][quern_binary_form_arrays](
        1, taken * count, operands[in_a], 0, operands[in_b], 0,
        (float*)block->output + first * count, 0);
  }
}

static void run_block(const void* context, const struct quern_broadcast_block* block) {
  const struct quern_binary* op = context;
  if (block->count < short_row && block->rows >= 32 && quern_rows_join(block)) {
    run_joined(op, block);
    return;
  }
  const enum quern_binary_form form = block->steps[in_a] == 0   ? quern_binary_form_a
                                      : block->steps[in_b] == 0 ? quern_binary_form_b
                                                                : quern_binary_form_arrays;
  op->kernels->rows[op->operation][form](block->rows, block->count, block->inputs[in_a],
                                         block->strides[in_a], block->inputs[in_b],
                                         block->strides[in_b], block->output, block->strides[out]);
}

enum quern_status quern_run_binary(const struct quern_binary* op, size_t rank,
                                   const size_t* a_shape, const size_t* b_shape, const float* a,
                                   size_t a_stride, const float* b, size_t b_stride, float* output,
                                   size_t output_stride, const struct quern_threads* threads) {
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

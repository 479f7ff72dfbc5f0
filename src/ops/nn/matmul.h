// The one driver of the matrix products. It cuts a product into tasks that fit the cache, for any
// number format, under GEMM, fully connected layers and direct convolution.
#ifndef QUERN_OPS_NN_MATMUL_H
#define QUERN_OPS_NN_MATMUL_H

#include "src/ops/common/parallel.h"
#include "src/ops/nn/geometry.h"
#include "src/ops/nn/weights.h"

// For inner products, an operand that must be packed or copied has at most this many rows.
enum { quern_few_rows = 8 };

// Weights that change from call to call. The epilogue may then have an addend alone.
struct quern_changing_operands {
  // Its outputs must hold sums.
  const struct quern_matmul_config* config;
  struct quern_plain_weights shape;
  const void* weights;
  // From one value of an input's row to the next. Unless they are consecutive, strips of the input
  // are copied by `copier`'s pack.
  size_t input_depth_step;
  const struct quern_matmul_config* copier;
};

// output = epilogue(input · weights). A row of the input and of the output is a pixel, and a column
// of the weights and of the output is a channel. Steps are in bytes, and no size is 0.
struct quern_matmul {
  const void* input;
  void* output;
  struct quern_epilogue epilogue;

  // The pixels are the windows of `geometry`, or else `rows` of a matrix.
  const struct quern_geometry* geometry;
  size_t rows, input_step, output_step;
  // 0 if the addend is laid out as the output is, which it must be with changing weights.
  size_t addend_step;
  // Where windows are gathered, the byte that the padding holds. Elsewhere its taps are skipped.
  unsigned char padding;

  // One of these two is NULL.
  const struct quern_weights* packed;
  const struct quern_changing_operands* changing;
};

// The bytes for each thread, whatever the steps, with changing weights.
size_t quern_matmul_scratch_size(const struct quern_matmul_config* config, size_t rows,
                                 size_t channels, size_t depth, bool copies_input);

// The same with packed weights: 0, unless their format prepares its input.
size_t quern_packed_scratch_size(const struct quern_weights* weights, size_t rows);

// The thread count changes no bit.
void quern_run_matmul(const struct quern_matmul* matmul, const struct quern_workers* workers);

// For an input and an output whose rows are dense.
static inline struct quern_matmul quern_dense_matmul(const struct quern_weights* weights,
                                                     size_t rows, const void* input, void* output,
                                                     struct quern_epilogue epilogue) {
  return (struct quern_matmul){
      .input = input,
      .output = output,
      .epilogue = epilogue,
      .geometry = NULL,
      .rows = rows,
      .input_step = weights->groups * weights->depth * weights->config->input_size,
      .output_step = weights->groups * weights->channels * weights->config->output_size,
      .addend_step = 0,
      .padding = 0,
      .packed = weights,
      .changing = NULL,
  };
}

#endif

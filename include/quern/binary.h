/* The sum, difference, product or quotient of two f32 tensors, which broadcast as in NumPy. Each
 * result is IEEE 754's, so every ISA gives NumPy's bits, but for the sign and payload of a NaN. */
#ifndef QUERN_BINARY_H
#define QUERN_BINARY_H

#include <string.h>

#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

enum quern_binary_operation {
  quern_binary_operation_add = 0,
  quern_binary_operation_multiply = 1,
  /* a − b and a/b. Only f32 has these two. */
  quern_binary_operation_subtract = 2,
  quern_binary_operation_divide = 3
};

struct quern_binary_options {
  size_t struct_size;
  /* Default add. */
  enum quern_binary_operation operation;
};

static inline struct quern_binary_options quern_default_binary_options(void) {
  struct quern_binary_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

struct quern_binary;

QUERN_API enum quern_status quern_create_binary(const struct quern_binary_options* options,
                                                struct quern_binary** op);

/* Both shapes have `rank` axes, at least 1: put 1s in front of a shorter one. Along each axis the
 * two are equal, or one is 1 and repeats; otherwise the status is quern_status_invalid_shape. The
 * output has the shape that results. So {n, h, w, c} goes with {1, 1, 1, c} for a bias, and with
 * {n, 1, 1, c} for a gate.
 *
 * A row is a run of a tensor's last axis. A stride leads from each of its rows to the next, and is
 * at least a row long: for a dense tensor, it is the last size of its shape. The output may be an
 * input that has its shape and its stride. An empty output does nothing. */
QUERN_API enum quern_status quern_run_binary(const struct quern_binary* op, size_t rank,
                                             const size_t* a_shape, const size_t* b_shape,
                                             const float* a, size_t a_stride, const float* b,
                                             size_t b_stride, float* output, size_t output_stride,
                                             const struct quern_threads* threads);

QUERN_API void quern_delete_binary(struct quern_binary* op);

QUERN_END_DECLARATIONS

#endif

/* Softmax over rows of int8, with the same bits on every ISA:
 *
 *   e      = round(2^30·exp(input scale·(input − the row's largest)))
 *   output = min(round(f32(e)·f32(1/(Σe·output scale))) + output zero point, 127)
 *
 * The sum is exact, and ties go to even. A probability of 1 saturates. For an output scale of at
 * least 2^−24, the result is within 0.7 of the exact one. It is not LiteRT's or TFLM's bits,
 * and may differ from them by 1.
 */
#ifndef QUERN_INT8_SOFTMAX_H
#define QUERN_INT8_SOFTMAX_H

#include <string.h>

#include "quern/int8.h"
#include "quern/threads.h"

/* The longest row, 2^20. Beyond it, a run gives quern_status_size_overflow. */
#define QUERN_MAX_INT8_SOFTMAX_COUNT 1048576

QUERN_BEGIN_DECLARATIONS

struct quern_int8_softmax_options {
  size_t struct_size;
  /* No default. Multiply it by any beta. The input's zero point has no effect on a softmax. */
  float input_scale;
  /* Default 1/256 and −128, as LiteRT requires. */
  struct quern_quantization output;
};

static inline struct quern_int8_softmax_options quern_default_int8_softmax_options(void) {
  struct quern_int8_softmax_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.output.scale = 1.0f / 256;
  options.output.zero_point = INT8_MIN;
  return options;
}

struct quern_int8_softmax;

QUERN_API enum quern_status quern_create_int8_softmax(
    const struct quern_int8_softmax_options* options, struct quern_int8_softmax** op);

/* The sizes and the strides are as in quern/softmax.h, and the output may be the input likewise. */
QUERN_API enum quern_status quern_run_int8_softmax(const struct quern_int8_softmax* op, size_t rows,
                                                   size_t count, const int8_t* input,
                                                   size_t input_stride, int8_t* output,
                                                   size_t output_stride,
                                                   const struct quern_threads* threads);

QUERN_API void quern_delete_int8_softmax(struct quern_int8_softmax* op);

QUERN_END_DECLARATIONS

#endif

/* Between f32 and int8, with the same bits on every ISA. Each step is in f32.
 *
 * Quantise: round(x/scale) + zero point, saturated. Infinities saturate, and NaN gives the zero
 * point, which stands for 0.
 *   float: XNNPACK's bits. It multiplies by 1/scale, and ties go to even. A scale whose reciprocal
 *     overflows gives quern_status_invalid_scale.
 *   fixed: TFLM's bits. It divides, and ties go away from zero.
 * Dequantise: (q − zero point)·scale, which is both peers' bits. */
#ifndef QUERN_INT8_QUANTIZE_H
#define QUERN_INT8_QUANTIZE_H

#include <string.h>

#include "quern/int8.h"
#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

struct quern_int8_quantizer_options {
  size_t struct_size;
  /* No default. */
  struct quern_quantization quantization;
  /* Default float. */
  enum quern_int8_rounding rounding;
};

static inline struct quern_int8_quantizer_options quern_default_int8_quantizer_options(void) {
  struct quern_int8_quantizer_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

/* It runs in both directions. */
struct quern_int8_quantizer;

QUERN_API enum quern_status quern_create_int8_quantizer(
    const struct quern_int8_quantizer_options* options, struct quern_int8_quantizer** op);

QUERN_API enum quern_status quern_run_int8_quantize(const struct quern_int8_quantizer* op,
                                                    size_t count, const float* input,
                                                    int8_t* output,
                                                    const struct quern_threads* threads);

QUERN_API enum quern_status quern_run_int8_dequantize(const struct quern_int8_quantizer* op,
                                                      size_t count, const int8_t* input,
                                                      float* output,
                                                      const struct quern_threads* threads);

QUERN_API void quern_delete_int8_quantizer(struct quern_int8_quantizer* op);

QUERN_END_DECLARATIONS

#endif

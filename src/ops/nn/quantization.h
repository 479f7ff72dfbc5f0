// The checks of an int8 layer's options.
#ifndef QUERN_OPS_NN_QUANTIZATION_H
#define QUERN_OPS_NN_QUANTIZATION_H

#include <float.h>
#include <stdbool.h>

#include "src/base/sizes.h"
#include "src/ops/common/arguments.h"
#include "src/ukernels/requantize.h"

static inline bool quern_is_scale(float scale) { return scale > 0 && scale <= FLT_MAX; }

static inline enum quern_status quern_check_quantization(struct quern_quantization q) {
  return quern_is_scale(q.scale) && q.zero_point >= INT8_MIN && q.zero_point <= INT8_MAX
             ? quern_status_success
             : quern_status_invalid_scale;
}

static inline enum quern_status quern_check_int8_clamp(int32_t min, int32_t max) {
  return INT8_MIN <= min && min <= max && max <= INT8_MAX ? quern_status_success
                                                          : quern_status_invalid_clamp;
}

static inline enum quern_status quern_check_int8_rounding(enum quern_int8_rounding rounding) {
  return (unsigned)rounding > quern_int8_rounding_fixed ? quern_status_invalid_enum
                                                        : quern_status_success;
}

// For an input that is added to others.
static inline enum quern_status quern_check_rescale(struct quern_quantization input,
                                                    struct quern_quantization output) {
  QUERN_RETURN_IF_ERROR(quern_check_quantization(input));
  QUERN_RETURN_IF_ERROR(quern_check_quantization(output));
  return input.scale / output.scale > QUERN_MAX_INT8_SCALE_RATIO ? quern_status_invalid_scale
                                                                 : quern_status_success;
}

// For an output that is made from floats.
static inline enum quern_status quern_check_quantize(struct quern_quantization output,
                                                     enum quern_int8_rounding rounding) {
  QUERN_RETURN_IF_ERROR(quern_check_quantization(output));
  QUERN_RETURN_IF_ERROR(quern_check_int8_rounding(rounding));
  return rounding == quern_int8_rounding_float && 1 / output.scale > FLT_MAX
             ? quern_status_invalid_scale
             : quern_status_success;
}

// From the options of a layer with weights.
#define QUERN_REQUANTIZATION_OF(o, weight_scales, bias)                                \
  (struct quern_requantization) {                                                      \
    sizeof(struct quern_requantization), weight_scales, bias, (o)->input, (o)->output, \
        (o)->output_min, (o)->output_max, (o)->rounding                                \
  }

// `depth` is the products in one sum.
static inline enum quern_status quern_check_requantization(const struct quern_requantization* r,
                                                           size_t channels, size_t depth) {
  if (depth > QUERN_MAX_INT8_DEPTH || !size_fits(channels, depth + 16)) {
    return quern_status_size_overflow;
  }
  QUERN_RETURN_IF_ERROR(quern_check_quantization(r->input));
  QUERN_RETURN_IF_ERROR(quern_check_quantization(r->output));
  QUERN_RETURN_IF_ERROR(quern_check_int8_clamp(r->output_min, r->output_max));
  QUERN_RETURN_IF_ERROR(quern_check_int8_rounding(r->rounding));
  for (size_t c = 0; c < channels; c++) {
    if (!quern_is_scale(r->weight_scales[c]) ||
        (r->rounding == quern_int8_rounding_float && quern_float_multiplier(r, c) > FLT_MAX)) {
      return quern_status_invalid_scale;
    }
  }
  return quern_status_success;
}

#endif

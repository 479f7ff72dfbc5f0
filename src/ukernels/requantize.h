// The constants that lead from an int32 sum to an int8 output, which packing works out for each
// channel. requantize-vectors.h applies them.
#ifndef QUERN_UKERNELS_REQUANTIZE_H
#define QUERN_UKERNELS_REQUANTIZE_H

#include "quern/int8-gemm-ukernel.h"
#include "src/ukernels/epilogue.h"

QUERN_BEGIN_DECLARATIONS

struct quern_channel_scaling {
  // `float`: the bits of M. `fixed`: q.
  uint32_t multiplier;
  // `fixed` alone: the right shift in the lowest byte, and above it the factor of the left one.
  uint32_t shifts;
};

// M, as `fixed` rounding has it: q·2^(exponent − 31). Both are 0 where the result always is.
struct quern_fixed_multiplier {
  uint32_t q;
  int exponent;
};
struct quern_fixed_multiplier quern_split_multiplier(double multiplier);

// M, as `float` rounding has it.
static inline float quern_float_multiplier(const struct quern_requantization* r, size_t channel) {
  return r->input.scale * r->weight_scales[channel] / r->output.scale;
}

struct quern_channel_scaling quern_scale_channel(const struct quern_requantization* r,
                                                 size_t channel);

// What a channel's sum starts from, modulo 2^32, in a kernel that multiplies weights whose total is
// `weight_sum` by the stored inputs plus `input_offset`.
static inline uint32_t quern_start_channel(const struct quern_requantization* r, size_t channel,
                                           int32_t weight_sum, int32_t input_offset) {
  const uint32_t bias = r->bias ? (uint32_t)r->bias[channel] : 0;
  return bias - (uint32_t)(r->input.zero_point + input_offset) * (uint32_t)weight_sum;
}

// The part that is the same for every channel.
static inline struct quern_epilogue quern_int8_epilogue(const struct quern_requantization* r) {
  struct quern_epilogue epilogue = quern_no_epilogue();
  epilogue.min = (float)(r->output_min - r->output.zero_point);
  epilogue.max = (float)(r->output_max - r->output.zero_point);
  epilogue.zero_point = r->output.zero_point;
  epilogue.rounding = r->rounding;
  return epilogue;
}

QUERN_END_DECLARATIONS

#endif

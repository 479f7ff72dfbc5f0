#include "src/ukernels/requantize.h"

#include <math.h>

// From 2^10 on, any sum but 0 saturates.
enum { longest_left_shift = 10 };

struct quern_fixed_multiplier quern_split_multiplier(double multiplier) {
  struct quern_fixed_multiplier m = {0, 0};
  m.q = (uint32_t)round(frexp(multiplier, &m.exponent) * 0x1p31);
  if (m.q == 1U << 31) {
    m.q /= 2;
    m.exponent++;
  }
  return m.exponent >= -31 ? m : (struct quern_fixed_multiplier){0, 0};
}

struct quern_channel_scaling quern_scale_channel(const struct quern_requantization* r,
                                                 size_t channel) {
  struct quern_channel_scaling scaling = {0, 1 << 8};
  if (r->rounding == quern_int8_rounding_float) {
    const float multiplier = quern_float_multiplier(r, channel);
    memcpy(&scaling.multiplier, &multiplier, sizeof multiplier);
    return scaling;
  }
  const struct quern_fixed_multiplier m =
      quern_split_multiplier((double)r->input.scale * r->weight_scales[channel] / r->output.scale);
  const int left = m.exponent < longest_left_shift ? m.exponent : longest_left_shift;
  scaling.multiplier = m.q;
  scaling.shifts = left > 0 ? 1U << (8 + left) : 1U << 8 | (uint32_t)-left;
  return scaling;
}

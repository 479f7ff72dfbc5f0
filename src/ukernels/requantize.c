#include "src/ukernels/requantize.h"

#include <math.h>

// From 2^10 on, any sum but 0 saturates.
enum { longest_left_shift = 10 };

struct quern_channel_scaling quern_scale_channel(const struct quern_requantization* r,
                                                 size_t channel) {
  struct quern_channel_scaling scaling = {0, 1 << 8};
  if (r->rounding == quern_int8_rounding_float) {
    const float multiplier = quern_float_multiplier(r, channel);
    memcpy(&scaling.multiplier, &multiplier, sizeof multiplier);
    return scaling;
  }
  int exponent = 0;
  const double fraction =
      frexp((double)r->input.scale * r->weight_scales[channel] / r->output.scale, &exponent);
  uint32_t q = (uint32_t)round(fraction * 0x1p31);
  if (q == 1U << 31) {
    q /= 2;
    exponent++;
  }
  if (exponent >= -31) {
    const int left = exponent < longest_left_shift ? exponent : longest_left_shift;
    scaling.multiplier = q;
    scaling.shifts = left > 0 ? 1U << (8 + left) : 1U << 8 | (uint32_t)-left;
  }
  return scaling;
}

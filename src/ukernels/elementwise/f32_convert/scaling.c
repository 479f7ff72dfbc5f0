#include <string.h>

#include "src/base/sizes.h"
#include "src/ukernels/elementwise/f32_convert/convert.h"

// Whole tiles keep the kernels' loads of the pattern aligned, which is worth a short pattern only.
static size_t pattern_period(size_t channels) {
  size_t period = channels;
  while (period < QUERN_CONVERT_MAX_TILE || (channels < 16 && period % QUERN_CONVERT_MAX_TILE)) {
    period += channels;
  }
  return period;
}

// Returns whether all the channels have the same bits.
static bool repeat(const float* values, float fallback, size_t channels, size_t count,
                   float* pattern) {
  for (size_t i = 0; i < channels; i++) {
    pattern[i] = values != NULL ? values[i] : fallback;
  }
  for (size_t done = channels; done < count; done *= 2) {
    memcpy(pattern + done, pattern, size_min(done, count - done) * sizeof(float));
  }
  return memcmp(pattern, pattern + 1, (channels - 1) * sizeof(float)) == 0;
}

size_t quern_count_scaling_floats(size_t channels) {
  return size_mul(size_add(pattern_period(channels), QUERN_CONVERT_MAX_TILE), 2);
}

struct quern_scaling quern_make_scaling(size_t channels, const float* scales, const float* offsets,
                                        bool nearest, float* patterns) {
  const size_t period = pattern_period(channels), length = period + QUERN_CONVERT_MAX_TILE;
  const bool one_scale = repeat(scales, 1, channels, length, patterns);
  const bool one_offset = repeat(offsets, 0, channels, length, patterns + length);
  return (struct quern_scaling){patterns, patterns + length, one_scale && one_offset ? 0 : period,
                                nearest};
}

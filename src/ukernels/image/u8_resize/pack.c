// A split pair of weights becomes a word of its two high parts, and then one of its two low parts.
#include <stdlib.h>

#include "src/ukernels/image/u8_resize/resize.h"

// Rounded to nearest, so that the low part is as small as can be.
static int32_t high_part(uint32_t weight, uint32_t shift) {
  return ((int32_t)weight + (1 << shift >> 1)) >> shift;
}

static uint32_t pair_of(int32_t first, int32_t second) {
  return (uint16_t)first | (uint32_t)second << 16;
}

void quern_pack_horizontal_weights(const struct quern_u8_resize_config* config,
                                   struct quern_resize_window* window, uint32_t* weights) {
  if (!config->splits_weights) {
    return;
  }
  uint32_t largest = 0;
  for (size_t i = 0; i < window->taps; i++) {
    const uint32_t magnitude = (uint32_t)abs((int32_t)weights[i]);
    largest = magnitude > largest ? magnitude : largest;
  }
  uint32_t shift = 0;
  while (high_part(largest, shift) > INT16_MAX) {
    shift++;
  }
  int32_t low_sum = 0;
  int32_t low_magnitudes = 0;
  for (size_t i = 0; i < window->taps; i += 2) {
    const int32_t high[2] = {high_part(weights[i], shift), high_part(weights[i + 1], shift)};
    const int32_t low[2] = {(int32_t)weights[i] - high[0] * (1 << shift),
                            (int32_t)weights[i + 1] - high[1] * (1 << shift)};
    low_sum += low[0] + low[1];
    low_magnitudes += abs(low[0]) + abs(low[1]);
    weights[i] = pair_of(high[0], high[1]);
    weights[i + 1] = pair_of(low[0], low[1]);
  }
  const int32_t one = 1 << QUERN_RESIZE_FRACTION_BITS;
  window->shift = shift;
  window->least = one / 2 - (low_magnitudes - low_sum) / 2 * UINT8_MAX;
  window->safe_fraction = one - 1 - low_magnitudes * UINT8_MAX;
}

// The high parts are bytes, twice over, in units of 2^16.
void quern_pack_vertical_weights(const struct quern_u8_resize_config* config, size_t taps,
                                 uint32_t* weights) {
  for (size_t i = 0; config->splits_weights && i < taps; i += 2) {
    const uint32_t even = weights[i];
    const uint32_t odd = weights[i + 1];
    const int32_t high = (uint8_t)high_part(even, 16) | (uint8_t)high_part(odd, 16) << 8;
    weights[i] = pair_of(high, high);
    weights[i + 1] = pair_of((int32_t)even, (int32_t)odd);
  }
}

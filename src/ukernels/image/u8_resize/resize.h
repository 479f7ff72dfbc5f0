// Weighted sums of bytes along a row or down a column, in Pillow's fixed point:
//
//   output = clamp((2^21 + the sum of input·weight) >> 22, 0, 255)
//
// The sums must fit 32 bits. Weights come in pairs, packed by quern_pack_resize_weights(). No
// output may overlap an input.
#ifndef QUERN_UKERNELS_U8_RESIZE_RESIZE_H
#define QUERN_UKERNELS_U8_RESIZE_RESIZE_H

#include <stdbool.h>

#include "quern/base.h"

#define QUERN_RESIZE_FRACTION_BITS 22
#define QUERN_RESIZE_LOW_BITS 15
// No variant has more rows.
#define QUERN_RESIZE_MAX_ROWS 16

QUERN_BEGIN_DECLARATIONS

// Output i sums the `taps` inputs from starts[i]. Starts are even, begin at 0, and rise by 0 to
// `taps` at a time. Inputs beyond the last are not read, and need weights of 0.
struct quern_resize_windows {
  size_t input_count;
  size_t output_count;
  // Even.
  size_t taps;
  const uint32_t* starts;
  // [output_count][taps].
  const uint32_t* weights;
};

struct quern_u8_resize_config {
  const char* name;
  // Resizes the config's number of rows, of 1 to 4 interleaved channels. For fewer, repeat an input
  // and its output. The scratch is aligned to 64 bytes, and quern_resize_scratch_size() long.
  void (*horizontal)(const struct quern_resize_windows* windows, size_t channels,
                     const uint8_t* const* inputs, uint8_t* const* outputs, void* scratch);
  // Sums `count` bytes of each of `taps` rows, an even number above 0.
  void (*vertical)(size_t count, size_t taps, const uint8_t* const* inputs, const uint32_t* weights,
                   uint8_t* output);
  size_t rows;
  // Whether it multiplies 16-bit numbers, and so takes each weight in two parts.
  bool splits_weights;
};
const struct quern_u8_resize_config* quern_get_u8_resize_config(void);
const struct quern_u8_resize_config* quern_list_u8_resize_config(size_t index);

// Packs an even number of signed weights in place. A split pair becomes its two high parts, and
// then its two low parts.
static inline void quern_pack_resize_weights(const struct quern_u8_resize_config* config,
                                             size_t count, uint32_t* weights) {
  const uint32_t low = (1U << QUERN_RESIZE_LOW_BITS) - 1;
  for (size_t i = 0; config->splits_weights && i < count; i += 2) {
    const uint32_t even = weights[i];
    const uint32_t odd = weights[i + 1];
    weights[i] = (even >> QUERN_RESIZE_LOW_BITS & 0xFFFF) | odd >> QUERN_RESIZE_LOW_BITS << 16;
    weights[i + 1] = (even & low) | (odd & low) << 16;
  }
}

// The input pixels of each row that the horizontal pass holds at once.
static inline size_t quern_resize_held_pixels(size_t taps) { return taps + taps / 4 * 2 + 128; }

static inline size_t quern_resize_scratch_size(const struct quern_u8_resize_config* config,
                                               size_t taps, size_t channels) {
  const size_t held = quern_resize_held_pixels(taps) * (config->splits_weights ? 2 : 4);
  return config->rows == 1 ? 0 : (held + 16 * sizeof(uint32_t)) * channels * config->rows;
}

QUERN_END_DECLARATIONS

#endif

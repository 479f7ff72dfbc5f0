// A bank of filters taken in turn, each output being one dot product over a window of the input.
//
// An output reads no sample outside its window, and its bits do not depend on its place in a call.
#ifndef QUERN_UKERNELS_F32_POLYPHASE_H
#define QUERN_UKERNELS_F32_POLYPHASE_H

#include <stdbool.h>

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

// Every variant takes filters this long and periods this long, or longer.
#define QUERN_POLYPHASE_MIN_TAPS 16
#define QUERN_POLYPHASE_MIN_PERIOD 8

struct quern_polyphase_bank {
  size_t taps;
  // The pattern repeats after `period` outputs, `period_samples` further along the input.
  size_t period;
  size_t period_samples;
  // Where each phase's window starts, for period + tile phases, so that a tile never wraps.
  const uint32_t* starts;
  // Whether all phases share one filter, as they do when the rate falls by a whole factor.
  bool shared;
  // Rows of packed filters: 1 if shared, else period + tile.
  size_t rows;
  const float* weights;
};

struct quern_f32_polyphase_config {
  const char* name;
  // Gives `count` outputs from `phase` on, which is below the period. `input` is the first one's
  // window, and must not overlap the output.
  void (*ukernel)(const struct quern_polyphase_bank* bank, size_t phase, size_t count,
                  const float* input, float* output);
  // Stores one row. The weights take `rows` times `taps` floats, rounded up to `lanes`.
  void (*pack)(size_t taps, size_t rows, size_t row, const float* filter, float* weights);
  size_t tile;
  size_t lanes;
};
const struct quern_f32_polyphase_config* quern_get_f32_polyphase_config(void);
const struct quern_f32_polyphase_config* quern_list_f32_polyphase_config(size_t index);

QUERN_END_DECLARATIONS

#endif

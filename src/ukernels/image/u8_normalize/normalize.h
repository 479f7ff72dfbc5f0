// The arithmetic on single pixels, before and after a resize.
#ifndef QUERN_UKERNELS_U8_NORMALIZE_NORMALIZE_H
#define QUERN_UKERNELS_U8_NORMALIZE_NORMALIZE_H

#include "quern/base.h"

// A multiple of every variant's tile.
#define QUERN_NORMALIZE_PERIOD 48
#define QUERN_YUV_FRACTION_BITS 20

QUERN_BEGIN_DECLARATIONS

// Each divisor comes with its reciprocal, as the sum of a high and a low part.
struct quern_normalization {
  float mean[QUERN_NORMALIZE_PERIOD];
  float deviation[QUERN_NORMALIZE_PERIOD];
  float deviation_high[QUERN_NORMALIZE_PERIOD];
  float deviation_low[QUERN_NORMALIZE_PERIOD];
  float divisor;
  float divisor_high;
  float divisor_low;
};

// For 1 to 4 interleaved channels.
static inline void quern_pack_normalization(size_t channels, float divisor, const float* mean,
                                            const float* deviation,
                                            struct quern_normalization* packed) {
  for (size_t i = 0; i < QUERN_NORMALIZE_PERIOD; i++) {
    packed->mean[i] = mean[i % channels];
    packed->deviation[i] = deviation[i % channels];
    packed->deviation_high[i] = 1 / packed->deviation[i];
    packed->deviation_low[i] = (float)(1.0 / packed->deviation[i] - packed->deviation_high[i]);
  }
  packed->divisor = divisor;
  packed->divisor_high = 1 / divisor;
  packed->divisor_low = (float)(1.0 / divisor - packed->divisor_high);
}

// A colour is max(Y − black, 0)·luma, plus U − 128 and V − 128 times their weights for it. The
// weights are in fixed point, and their magnitudes are below 2.5.
struct quern_yuv_weights {
  int32_t black;
  int32_t luma;
  int32_t red_v;
  int32_t green_u;
  int32_t green_v;
  int32_t blue_u;
};

struct quern_u8_normalize_config {
  const char* name;
  // output = (input/divisor − mean)/deviation, with each operation rounded. ISAs with a fused
  // multiply-add use the reciprocals, which misround about one quotient in 2^23, and fail near the
  // ends of f32's range. There are only 256 inputs, so a caller can check them all.
  void (*ukernel)(size_t count, const uint8_t* input, float* output,
                  const struct quern_normalization* normalization);
  // grey = (19595·red + 38470·green + 7471·blue + 32768) >> 16. It may be one of the inputs.
  void (*to_grey)(size_t count, const uint8_t* red, const uint8_t* green, const uint8_t* blue,
                  uint8_t* grey);
  // Writes planes of red, green and blue, rounded half up and saturated. Pixel i has the chroma at
  // i/2. The planes overlap no input.
  void (*from_yuv)(size_t count, const uint8_t* y, const uint8_t* u, const uint8_t* v,
                   const struct quern_yuv_weights* weights, uint8_t* planes, size_t plane_stride);
};
const struct quern_u8_normalize_config* quern_get_u8_normalize_config(void);
const struct quern_u8_normalize_config* quern_list_u8_normalize_config(size_t index);

QUERN_END_DECLARATIONS

#endif

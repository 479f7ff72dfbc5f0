// The circular correlation of a tile with a mask of its size:
//
//   output[y][x] = the sum over b and a of tile[y + b][x + a] · mask[b][a]
//
// The mask is real, so two tiles go together, as the real and the imaginary parts of one. Each lane
// takes a column, and then a row. Only these kernels know the order of a spectrum.
#ifndef QUERN_UKERNELS_F32_FFT_FILTER_FFT_FILTER_H
#define QUERN_UKERNELS_F32_FFT_FILTER_FFT_FILTER_H

#include <stdbool.h>

#include "quern/base.h"

// An output is off by at most this much of the largest magnitude in its two tiles, times the sum of
// the mask's 1-norm and 2-norm. It is about twice the worst that was found, not a proven bound.
#define QUERN_FFT_FILTER_ERROR (16 * 0x1p-24)
// A multiple of every variant's lanes.
#define QUERN_FFT_FILTER_MIN_SIDE 16

QUERN_BEGIN_DECLARATIONS

struct quern_tile_fft {
  // Powers of two, at least QUERN_FFT_FILTER_MIN_SIDE.
  size_t height;
  size_t width;
  // exp(−2πik/root_count) as (real, imaginary), for each k. The count is the longer side.
  const float* roots;
  size_t root_count;
};

struct quern_tile_pair {
  const float* first;
  size_t stride;
  // From the first tile to the second, which may overlap it.
  size_t distance;
  // Whether to take the magnitude of each element.
  bool magnitudes;
};

// The first `height` rows and `width` columns of the first tile's output, and beside them those of
// the second's. The width is a multiple of the lanes. They may lie on the tiles.
struct quern_tile_outputs {
  float* first;
  size_t stride;
  size_t height;
  size_t width;
  // Is added to each output and taken away again, which rounds it.
  float rounder;
};

struct quern_f32_fft_filter_config {
  const char* name;
  size_t lanes;
  // The mask is the first tile, divided by its area, and the second is zero.
  void (*transform_mask)(const struct quern_tile_fft* fft, const struct quern_tile_pair* mask,
                         float* spectrum, float* column);
  // Returns the largest magnitude in the tiles, or NaN if they hold one. `work` is as long as a
  // spectrum.
  float (*correlate)(const struct quern_tile_fft* fft, const struct quern_tile_pair* tiles,
                     const float* spectrum, const struct quern_tile_outputs* outputs, float* work,
                     float* column);
  // Of `count` elements in each row. None is NaN.
  float (*least_magnitude)(size_t rows, size_t count, const float* input, size_t stride);
};
const struct quern_f32_fft_filter_config* quern_get_f32_fft_filter_config(void);
const struct quern_f32_fft_filter_config* quern_list_f32_fft_filter_config(size_t index);

// The floats of a spectrum. A spare column keeps its groups of rows out of each other's cache sets.
static inline size_t quern_tile_spectrum_count(const struct quern_tile_fft* fft) {
  return 2 * fft->height * (fft->width + 1);
}

// The floats of scratch in `column`.
static inline size_t quern_tile_column_count(const struct quern_f32_fft_filter_config* config,
                                             const struct quern_tile_fft* fft) {
  return 2 * fft->height * config->lanes;
}

QUERN_END_DECLARATIONS

#endif

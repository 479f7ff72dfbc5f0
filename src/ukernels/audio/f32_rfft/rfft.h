// The real FFT. A frame of `size` samples is read as size/2 complex ones, transformed, and then
// split into size/2 + 1 bins. There are two paths:
//
// - Each lane carries a frame. A *block* is rows of `lanes` floats, and a *slot* is two rows: the
//   real and the imaginary parts of one element of every frame.
// - One frame is a matrix, whose columns and then rows go through the lanes.
#ifndef QUERN_UKERNELS_F32_RFFT_RFFT_H
#define QUERN_UKERNELS_F32_RFFT_RFFT_H

#include <stdbool.h>

#include "quern/stft.h"

QUERN_BEGIN_DECLARATIONS

// Enough for QUERN_MAX_FFT_SIZE.
#define QUERN_MAX_FFT_PASSES 16

// Zeros that follow the `size` values of a window.
#define QUERN_WINDOW_PADDING 32

// A complex FFT of a block, in place, by decimation in time.
struct quern_block_fft {
  size_t size;
  // In the order of the passes, and then 0.
  uint8_t radices[QUERN_MAX_FFT_PASSES + 1];
  // Where in the block each input belongs, in floats. Padded to whole vectors with slot `size`.
  const uint32_t* places;
  // (real, imaginary) pairs in the order of their use, leaving out each butterfly that needs none.
  const float* twiddles;
};

struct quern_rfft_plan {
  const struct quern_f32_rfft_config* config;
  size_t size;
  // From this many frames, lanes are the faster path. It is above config->lanes if they are
  // unplanned, and 1 if the matrix is.
  size_t min_lane_frames;
  // Floats of scratch that either path needs.
  size_t scratch_count;
  // −i/2 · exp(−2πik/size), for k up to size/4 and a vector beyond.
  const float* split_real;
  const float* split_imaginary;
  struct quern_block_fft whole;
  struct quern_block_fft column;
  struct quern_block_fft row;
  // For each group of `lanes` columns, a block that multiplies their transforms.
  const float* matrix_twiddles;
};

// Samples from `length` on count as zero, and are not read. The window is padded.
struct quern_frames {
  size_t count;
  const float* samples;
  size_t stride;
  size_t length;
  const float* window;
};

// A block touches memory in short runs, which hardware does not prefetch, and not at all during its
// passes. So each step fetches half a block's bytes into L2, from the address given here, unless 0.
struct quern_lookahead {
  uintptr_t load;
  uintptr_t first_pass;
  uintptr_t second_pass;
  uintptr_t store;
};

// The lane functions take 1 to `lanes` frames. Scratch and blocks are plan->scratch_count floats.
// The inverses ignore the imaginary parts of the first and last bins, and give size/2 times the
// frame.
struct quern_f32_rfft_config {
  const char* name;
  size_t lanes;
  // Largest first, and then 0.
  const uint8_t* radices;
  // Leaves bin k in slot k. A magnitude or a power is in the slot's first row.
  void (*forward_lanes)(const struct quern_rfft_plan* plan, const struct quern_frames* frames,
                        enum quern_spectrum form, float* block,
                        const struct quern_lookahead* lookahead);
  // Leaves sample n in row n.
  void (*inverse_lanes)(const struct quern_rfft_plan* plan, size_t frame_count,
                        const float* spectra, size_t stride, float* block,
                        const struct quern_lookahead* lookahead);
  // output[f·stride + r] = rows[r·row_stride + f] · factors[r]. `factors` may be NULL. Both it and
  // the rows are read up to a multiple of `lanes`.
  void (*store_lanes)(size_t frame_count, size_t row_count, const float* rows, size_t row_stride,
                      const float* factors, float* output, size_t stride, uintptr_t ahead);
  void (*forward_one)(const struct quern_rfft_plan* plan, const float* samples, size_t length,
                      const float* window, enum quern_spectrum form, float* output, float* scratch);
  void (*inverse_one)(const struct quern_rfft_plan* plan, const float* spectrum,
                      const float* window, float* output, float* scratch);
};
const struct quern_f32_rfft_config* quern_get_f32_rfft_config(void);
const struct quern_f32_rfft_config* quern_list_f32_rfft_config(size_t index);

// Chooses the paths and passes for a supported size. Returns the bytes that its tables need.
size_t quern_shape_rfft_plan(const struct quern_f32_rfft_config* config, size_t size,
                             struct quern_rfft_plan* plan);

// Completes a shaped plan, which then points into `tables`.
void quern_fill_rfft_plan(struct quern_rfft_plan* plan, void* tables);

QUERN_END_DECLARATIONS

#endif

// The FFT of real or complex frames. A *block* is rows of `lanes` floats, and a *slot* is two rows:
// the real and the imaginary parts of one element of `lanes` sequences. Butterflies work on whole
// slots, so they need no shuffles. There are two ways to fill the lanes:
//
// - Each lane carries a frame.
// - One frame is a matrix, whose columns and then rows go through the lanes.
#ifndef QUERN_UKERNELS_F32_RFFT_RFFT_H
#define QUERN_UKERNELS_F32_RFFT_RFFT_H

#include <stdbool.h>

#include "quern/stft.h"

QUERN_BEGIN_DECLARATIONS

// Enough for any block.
#define QUERN_MAX_FFT_PASSES 15

// A prime radix with no butterfly of its own takes a time that grows with its square.
#define QUERN_MAX_FFT_RADIX 251

// Zeros that follow the `size` values of a window.
#define QUERN_WINDOW_PADDING 32

// A complex FFT of a block, by decimation in time.
struct quern_block_fft {
  size_t size;
  // In the order of the passes, and then 0.
  uint8_t radices[QUERN_MAX_FFT_PASSES + 1];
  // The butterflies of the first pass.
  size_t leaf_count;
  // Slots of scratch for a radix with no butterfly of its own.
  size_t spare_slots;
  // Where in the block each input belongs, in floats. Padded to whole vectors with slot `size`.
  const uint32_t* places;
  // (real, imaginary) pairs in the order of their use. The first pass has none. Before those of a
  // radix with no butterfly come its roots of unity.
  const float* twiddles;
};

// A frame in each lane. A real frame of even size is read as size/2 complex samples, whose
// transform is then split into the bins.
struct quern_lanes_fft {
  const struct quern_f32_rfft_config* config;
  size_t size;
  bool is_complex;
  // Rough cycles for a call. Infinite if this size cannot go this way.
  double cost;
  size_t table_size;
  // In floats.
  size_t scratch_count;
  struct quern_block_fft whole;
  // Pairs of −i/2 · exp(−2πik/size), for k up to size/4.
  const float* split_twiddles;
};

// One frame, as `column.size` rows of `row.size` samples. The columns of a real frame go two to a
// lane, and only the first half of their transforms' rows is needed.
struct quern_matrix_fft {
  const struct quern_f32_rfft_config* config;
  size_t size;
  bool is_complex;
  // These three are as in quern_lanes_fft.
  double cost;
  size_t table_size;
  size_t scratch_count;
  struct quern_block_fft column;
  struct quern_block_fft row;
  // Whether it is real and one slot wide. A group of rows then takes two lanes for each.
  bool is_narrow;
  // The rows that go through the lanes, which are at least a group. Where row 0 of a narrow matrix
  // would need a group to itself, it is multiplied by a table instead.
  size_t first_row;
  size_t end_row;
  // 2/size.
  float inverse_scale;
  // For each group of rows, and each vector of columns, a slot for each row. A narrow matrix has
  // others: see narrow.j2.
  const float* twiddles;
  // The tables of row 0: forward, and then inverse.
  const float* row_zero_tables;
};

// Where the group of `group` items starts that would start at `next`, but for the end. The last
// group overlaps the one before, unless it is the only one.
static inline size_t quern_group_start(size_t next, size_t group, size_t end) {
  return next + group <= end || end < group ? next : end - group;
}

// Floats from `length` on count as zero, and are not read. The window is padded, or NULL for none.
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

// The same for a matrix, which fetches a whole frame from each address.
struct quern_next_frame {
  uintptr_t input;
  uintptr_t output;
};

// The lane functions take 1 to `lanes` frames. Scratch and blocks are the plan's scratch_count.
// The real inverses ignore the imaginary parts of bins 0 and size/2, and give size/2 times the
// frame.
struct quern_f32_rfft_config {
  const char* name;
  size_t lanes;
  // Those with butterflies of their own: largest first, and then 0.
  const uint8_t* radices;

  // Leaves bin k in slot k. A magnitude or a power is in the slot's first row. The window of a
  // complex frame has a factor for each float.
  void (*forward_lanes)(const struct quern_lanes_fft* plan, const struct quern_frames* frames,
                        enum quern_spectrum form, float* block,
                        const struct quern_lookahead* lookahead);
  // For real frames. Leaves sample n in row n, or in slot n if the size is odd.
  void (*inverse_lanes)(const struct quern_lanes_fft* plan, size_t frame_count,
                        const float* spectra, size_t stride, float* block,
                        const struct quern_lookahead* lookahead);
  // output[f·stride + r] = rows[r·row_stride + f] · factors[r]. `factors` may be NULL. Both it and
  // the rows are read up to a multiple of `lanes`.
  void (*store_lanes)(size_t frame_count, size_t row_count, const float* rows, size_t row_stride,
                      const float* factors, float* output, size_t stride, uintptr_t ahead);

  void (*forward_one)(const struct quern_matrix_fft* plan, const float* samples, size_t length,
                      const float* window, enum quern_spectrum form, float* output, float* scratch,
                      const struct quern_next_frame* next);
  // With no window, it gives the frame itself.
  void (*inverse_one)(const struct quern_matrix_fft* plan, const float* spectrum,
                      const float* window, float* output, float* scratch,
                      const struct quern_next_frame* next);
  // `length` floats of input, and then zeros. The output may be the input.
  void (*complex_one)(const struct quern_matrix_fft* plan, const float* input, size_t length,
                      bool inverse, float scale, float* output, float* scratch,
                      const struct quern_next_frame* next);

  // Products of `count` elements with complex factors, which are padded like a window. The windows
  // may be NULL. This one is samples · window · factors.
  void (*modulate)(size_t count, const float* samples, const float* window, const float* factors,
                   float* output);
  // input · factors, or their conjugates, in a form. The output may be the input.
  void (*multiply)(size_t count, const float* input, const float* factors, bool conjugate,
                   enum quern_spectrum form, float* output);
  // The real part of input · the factors' conjugates, times the window.
  void (*demodulate)(size_t count, const float* input, const float* factors, const float* window,
                     float* output);
};
const struct quern_f32_rfft_config* quern_get_f32_rfft_config(void);
const struct quern_f32_rfft_config* quern_list_f32_rfft_config(size_t index);

QUERN_END_DECLARATIONS

#endif

// The passes of Pillow's resize and of OpenCV's. No output may overlap an input.
//
// Pillow's are weighted sums of bytes along a row or down a column, which must fit 32 bits:
//
//   output = clamp((2^21 + the sum of input·weight) >> 22, 0, 255)
//
// The magnitudes of two neighbouring weights add up to less than 2^23 − 2^16.
#ifndef QUERN_UKERNELS_U8_RESIZE_RESIZE_H
#define QUERN_UKERNELS_U8_RESIZE_RESIZE_H

#include <stdbool.h>

#include "quern/base.h"

#define QUERN_RESIZE_FRACTION_BITS 22
// quern_resize_rows() is never more.
#define QUERN_RESIZE_MAX_ROWS 64
// The bytes that a part of a gather reads, and writes.
#define QUERN_GATHER_PART 16
// The parts of a gather are a multiple of this many.
#define QUERN_GATHER_GROUP 4

QUERN_BEGIN_DECLARATIONS

// One output sums `taps` inputs from `start`, at least one.
struct quern_resize_window {
  uint32_t start;
  uint32_t taps;
  // quern_pack_horizontal_weights() sets the rest. A split weight is high·2^shift + low. The low
  // parts and the 2^21 add at least `least` to a sum. They cannot carry it into the next output
  // value if its fraction is then at most `safe_fraction`, which may be negative.
  uint32_t shift;
  int32_t least;
  int32_t safe_fraction;
};

// Neither the starts nor the ends of the windows fall, and they leave no input out. For the
// horizontal pass, the starts are even.
struct quern_resize_windows {
  size_t input_count;
  size_t output_count;
  // Even, and at least that of every window.
  size_t taps;
  const struct quern_resize_window* each;
  // [output_count][taps], and 0 beyond a window's own taps.
  const uint32_t* weights;
};

// For each part i in turn, and each j below QUERN_GATHER_PART:
//
//   output[to[i] + j] = input[from[i] + picks[i][j]]
struct quern_gather {
  size_t part_count;
  const size_t* from;
  const size_t* to;
  const uint8_t* picks;
};

// Rows of the bytes that lie around each output.
struct quern_corners {
  const uint8_t* top_left;
  const uint8_t* top_right;
  const uint8_t* bottom_left;
  const uint8_t* bottom_right;
};

struct quern_u8_resize_config {
  const char* name;
  // Resizes quern_resize_rows() rows of 1 to 4 interleaved channels. For fewer, repeat an input and
  // its output. The scratch is aligned to 64 bytes, and quern_resize_scratch_size() long.
  void (*horizontal)(const struct quern_resize_windows* windows, size_t channels,
                     const uint8_t* const* inputs, uint8_t* const* outputs, void* scratch);
  // Sums `count` bytes of each of `taps` rows, an even number above 0.
  void (*vertical)(size_t count, size_t taps, const uint8_t* const* inputs, const uint32_t* weights,
                   uint8_t* output);
  void (*gather)(const struct quern_gather* gather, const uint8_t* input, uint8_t* output);
  // OpenCV's bilinear mean, which rounds once, half up. The weights are in 256ths: each output has
  // its own for the right, and `bottom_weight` is below 256.
  void (*blend)(size_t count, const struct quern_corners* corners, const uint8_t* right_weights,
                uint32_t bottom_weight, uint8_t* output);
  // For 1 to 4 channels. Each lane takes a row, and 1 means that there is nothing to transpose.
  size_t rows[4];
  // Whether it multiplies 16-bit numbers, and so takes each of Pillow's weights in two parts.
  bool splits_weights;
};
const struct quern_u8_resize_config* quern_get_u8_resize_config(void);
const struct quern_u8_resize_config* quern_list_u8_resize_config(size_t index);

// These pack one window's signed weights in place, and the zero that follows an odd number.
void quern_pack_horizontal_weights(const struct quern_u8_resize_config* config,
                                   struct quern_resize_window* window, uint32_t* weights);
void quern_pack_vertical_weights(const struct quern_u8_resize_config* config, size_t taps,
                                 uint32_t* weights);

static inline size_t quern_resize_rows(const struct quern_u8_resize_config* config,
                                       size_t channels) {
  return config->rows[channels - 1];
}

// The input pixels of each row that the horizontal pass holds at once.
static inline size_t quern_resize_held_pixels(size_t taps) { return taps + taps / 4 * 2 + 192; }

static inline size_t quern_resize_scratch_size(const struct quern_u8_resize_config* config,
                                               size_t taps, size_t channels) {
  const size_t held = quern_resize_held_pixels(taps) * (config->splits_weights ? 2 : 4);
  const size_t rows = quern_resize_rows(config, channels);
  return rows == 1 ? 0 : (held + 16 * sizeof(uint32_t)) * channels * rows;
}

QUERN_END_DECLARATIONS

#endif

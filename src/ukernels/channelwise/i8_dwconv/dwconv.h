// int8 depthwise convolution, in two steps that know nothing of strides, dilation or padding.
//
// A dot instruction sums `unit` products in each lane. The first step interleaves that many rows of
// the image into cells: a cell holds one column of them, for one panel of channels, in the form
// that the instruction takes. Weights become cells in the same way. The second step sums the
// products of cells, and so has no shuffle and no border.
#ifndef QUERN_UKERNELS_I8_DWCONV_DWCONV_H
#define QUERN_UKERNELS_I8_DWCONV_DWCONV_H

#include <stdbool.h>

#include "src/ukernels/requantize.h"

QUERN_BEGIN_DECLARATIONS

enum { quern_i8_dwconv_max_unit = 4, quern_i8_dwconv_max_panel = 32 };

// `unit` rows of pixels. Each has its own step from pixel to pixel, which may be 0.
struct quern_i8_dwconv_unit {
  const int8_t* first[quern_i8_dwconv_max_unit];
  size_t step[quern_i8_dwconv_max_unit];
};

// One row of output. Counts are not 0, and steps and offsets are in bytes.
struct quern_i8_dwconv_row {
  size_t columns, channels, taps;
  // For tap t, output x of panel p takes the x-th cell from cells + p·panel_step + offsets[t].
  const char* cells;
  size_t panel_step;
  const size_t* offsets;
  // Cells, as [panel][tap].
  const char* weights;
  const uint32_t* headers;
  // Only if quern_i8_dwconv_shrinks().
  bool shrinks;
  const struct quern_epilogue* epilogue;
  int8_t* output;
  size_t output_step;
};

// One row of output from a 3×3 window, straight from the input, for a layer that shrinks. Pixels
// follow each other.
struct quern_i8_dwconv_slide {
  // The first pixel of each that is not padding, or of a row of padding.
  const int8_t* rows[3];
  // The rows have `before` pixels of padding, then `inside` of their own, and then padding again.
  size_t before, inside;
  // Whether a panel of bytes after each row may be read, to no effect. That spares copying its end.
  bool has_slack;
  // A panel of it.
  const int8_t* padding;
  // 1 or 2.
  size_t stride;
  // The rest are as in quern_i8_dwconv_row, but for the weights' packing.
  size_t columns, channels;
  const char* weights;
  const uint32_t* headers;
  const struct quern_epilogue* epilogue;
  int8_t* output;
};

struct quern_i8_dwconv_config {
  const char* name;
  // Writes `columns` consecutive cells for each panel. Cells need the alignment of a uint32_t.
  void (*interleave)(const struct quern_i8_dwconv_unit* rows, size_t columns, size_t channels,
                     char* cells, size_t panel_step);
  void (*convolve)(const struct quern_i8_dwconv_row* row);
  // Both steps at once, with the cells in registers. It is NULL where `unit` is 1.
  void (*slide)(const struct quern_i8_dwconv_slide* row);
  // The rows in a cell: 1, 2 or 4.
  size_t unit;
  size_t panel_channels, cell_size;
  // The columns of the register tile.
  size_t pixels;
  // What interleaving adds to each value, for an instruction that takes unsigned inputs.
  int32_t input_offset;
  // For each of a panel's channels, the lane that holds its sum.
  uint8_t lane_of[quern_i8_dwconv_max_panel];
};

const struct quern_i8_dwconv_config* quern_get_i8_dwconv_config(void);
const struct quern_i8_dwconv_config* quern_list_i8_dwconv_config(size_t index);

// Whether every multiplier is below 1, or for `fixed` below 1/2. Scaled sums then fit an int32 and
// need no left shift, so they can be clamped after they are narrowed, four at the cost of one.
bool quern_i8_dwconv_shrinks(const struct quern_requantization* requantization, size_t channels);

// Plain weights, as [channels][height][width].
struct quern_i8_dwconv_filters {
  const int8_t* weights;
  size_t channels, height, width;
};

// A panel's header has three words for each lane: all the starts of sums, then the multipliers, and
// then the shifts.
enum { quern_i8_dwconv_header_words = 3 };

// In bytes, saturating.
size_t quern_i8_dwconv_headers_size(const struct quern_i8_dwconv_config* config, size_t channels);

void quern_pack_i8_dwconv_headers(const struct quern_i8_dwconv_config* config,
                                  const struct quern_i8_dwconv_filters* filters,
                                  const struct quern_requantization* requantization,
                                  uint32_t* headers);

// For a window whose top is row `phase` of a unit. Its taps are [the units that it meets][width].
void quern_pack_i8_dwconv_weights(const struct quern_i8_dwconv_config* config,
                                  const struct quern_i8_dwconv_filters* filters, size_t phase,
                                  char* cells);

// For each panel of a 3×3 window.
static inline size_t quern_count_i8_dwconv_slide_cells(
    const struct quern_i8_dwconv_config* config) {
  return config->unit == 2 ? 5 : 3;
}

void quern_pack_i8_dwconv_slide(const struct quern_i8_dwconv_config* config,
                                const struct quern_i8_dwconv_filters* filters, char* cells);

QUERN_END_DECLARATIONS

#endif

// Rows of a 2-D correlation, with no borders:
//
//   output[y][i] = the sum over a and b of rows[y + b][first + i + a·step] · mask[b][a]
//
// The sum runs column by column, top to bottom, so it does not depend on an element's position.
#ifndef QUERN_UKERNELS_F32_FILTER_FILTER_H
#define QUERN_UKERNELS_F32_FILTER_FILTER_H

#include "quern/base.h"

// The longest plain sum for f32 images, whose range is unknown.
#define QUERN_FILTER_F32_TERMS 240

QUERN_BEGIN_DECLARATIONS

struct quern_filter_mask {
  size_t height;
  size_t width;
  // The elements from one column's input to the next.
  size_t step;
  // Floats, column by column. For the u8 kernel, int16_t in an array [column / 2][row][column % 2],
  // where an odd width ends in a column of zeros. Its sums must fit 32 bits.
  const void* weights;
  // What the u8 kernel multiplies its sums by, at most 1.
  float unit;
  // If not 0, the kernel may prefetch this many bytes beyond the 4-byte elements that it first
  // reads, and that it writes.
  size_t input_ahead;
  size_t output_ahead;
  // For the long kernel, the most terms in a part: at least 8.
  size_t part_size;
};

// `count` is at least the config's tile. The output overlaps no input.
typedef void (*quern_filter_ukernel_fn)(size_t row_count, size_t count, const void* const* rows,
                                        size_t first, const struct quern_filter_mask* mask,
                                        enum quern_type output_type, void* output,
                                        size_t output_stride);

// A separable filter of bytes whose two masks are symmetric. Inputs k and size − 1 − k share weight
// k, and a middle input counts as both. The vertical pass, and then the horizontal one, are:
//
//   line[i] = offset + the sum over k of ((upper + lower)·weight + 256) >> 9
//   output[i] = bias + unit · the sum over k of (left + right)·weight, rounded and saturated
//
// A sum of two of the line's values must fit 16 bits, and the horizontal sum 32.
struct quern_folded_mask {
  size_t height;
  size_t width;
  size_t step;
  // Signed 16-bit weights, none of them −32768. A word holds the same vertical weight twice.
  const uint32_t* vertical;
  // A word holds two weights, or the last one twice.
  const uint32_t* horizontal;
  int16_t offset;
  float unit;
  float bias;
  // The passes may prefetch this many bytes beyond the last input row, and beyond the output.
  size_t input_ahead;
  size_t output_ahead;
};

struct quern_f32_filter_config {
  const char* name;
  // From f32 to f32, u16 or u8, fused where the ISA can. Integers round to nearest-even and
  // saturate, and NaN gives 0.
  quern_filter_ukernel_fn ukernel;
  // The same for a long sum, which would drift: it adds up parts, and keeps what each loses.
  quern_filter_ukernel_fn long_ukernel;
  // From f32 to u32, never fused. The output is trunc(sum + 0.5), saturated.
  quern_filter_ukernel_fn u32_ukernel;
  // `ukernel` for one row of f32 and a mask of one row, with `count` at least two tiles. It may
  // prefetch as many floats from the address `next_input`.
  void (*line_ukernel)(size_t count, const float* line, const struct quern_filter_mask* mask,
                       uintptr_t next_input, float* output);
  // From u8 to f32 or u8, in integers. NULL on the ISAs with no dot product, where f32 is faster.
  quern_filter_ukernel_fn u8_ukernel;
  // The tallest mask for which the u8 kernel is the faster. 0 if there is none.
  size_t u8_max_height;
  // The passes of a folded mask, for `count` of at least a tile. NULL where u8_ukernel is.
  void (*fold_down)(size_t count, const void* const* rows, const struct quern_folded_mask* mask,
                    int16_t* line);
  void (*fold_across)(size_t count, const int16_t* line, const struct quern_folded_mask* mask,
                      uint8_t* output);
  // Multiples of this many rows are fastest: in every kernel, and in those that read f32.
  size_t rows;
  size_t f32_rows;
  size_t tile;
};
const struct quern_f32_filter_config* quern_get_f32_filter_config(void);
const struct quern_f32_filter_config* quern_list_f32_filter_config(size_t index);

QUERN_END_DECLARATIONS

#endif

/* The microkernel for rows of a 2-D correlation of f32, with no borders:
 *
 *   output[y][i] = the sum over b and a of input_rows[y + b][i + a·channels] · mask[b][a]
 *
 * Rows come as a list of pointers, so they may lie in a ring, and a border may repeat one. Channels
 * are interleaved, and each is filtered alone. A separable filter is a call with a mask of one row,
 * and another with one column. <quern/convert-ukernel.h> widens other types of input.
 *
 * A sum of n terms is off by at most about min(n, 240)·2^−24 of the sum of their magnitudes. Its
 * last bits may depend on the config and on the count, but not on its place or on the number of
 * rows. A weight of zero still spreads a NaN or an infinity. Integer outputs round to nearest-even
 * and saturate, and NaN gives 0. */
#ifndef QUERN_FILTER_UKERNEL_H
#define QUERN_FILTER_UKERNEL_H

#include "quern/filter2d.h"

QUERN_BEGIN_DECLARATIONS

/* Gives `rows` rows of `count` elements, of the type f32, u16 or u8. It reads
 * rows + mask_height − 1 input rows, each of count + (mask_width − 1)·channels floats. They may
 * overlap each other, but not the output. The stride leads from one output row to the next, and is
 * at least a row long. The mask's sides are those that it was packed with. */
typedef void (*quern_f32_filter_rows_ukernel_fn)(size_t rows, size_t count, size_t channels,
                                                 size_t mask_height, size_t mask_width,
                                                 const float* const* input_rows,
                                                 const float* packed_mask,
                                                 enum quern_type output_type, void* output,
                                                 size_t output_stride);

struct quern_f32_filter_rows_config {
  const char* name;
  quern_f32_filter_rows_ukernel_fn ukernel;
  /* The floats that a packed mask takes. Its sides are 1 to QUERN_MAX_MASK_SIDE. */
  size_t (*packed_count)(size_t mask_height, size_t mask_width);
  /* `mask` is [mask_height][mask_width]. The layout belongs to this config and this release, so
   * keep it in memory only. */
  void (*pack)(size_t mask_height, size_t mask_width, const float* mask, float* packed_mask);
  /* The rows and the elements held in registers. Any sizes work, but multiples of these are
   * fastest, and a count below `tile` is slow. */
  size_t row_tile;
  size_t tile;
};
QUERN_API const struct quern_f32_filter_rows_config* quern_get_f32_filter_rows_config(void);
QUERN_API const struct quern_f32_filter_rows_config* quern_list_f32_filter_rows_config(
    size_t index);

QUERN_END_DECLARATIONS

#endif

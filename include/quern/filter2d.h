/* The 2-D filter, a correlation: the mask is not flipped, and the output has the input's size.
 *
 *   output[y][x] = the sum over b and a of input[y + b − mh/2][x + a − mw/2] · mask[b][a]
 *
 * The mask is mh high and mw wide, and may be larger than the image. Each channel is filtered
 * alone. A weight of zero still spreads a NaN or an infinity.
 *
 * u32 images give the same bits on every ISA, those of AMD's SimpleConvolution sample. The sum s
 * is in f32, column by column and top to bottom, with no fused multiply-add. The output is
 * trunc(s + 0.5f), saturated, and NaN gives 0.
 *
 * u8, u16 and f32 images may differ between ISAs. A sum of n terms is off by at most about n·2^−24
 * of the sum of their magnitudes, and for u8 by up to 1/8 more. A long sum does not drift, since it
 * is taken in parts, whose total is compensated: for f32, n counts as at most 240.
 *
 * Integers then round to nearest-even and saturate, and NaN gives 0. With a mask of any size they
 * are within 1 of the exact result, unless large terms cancel. Even at worst, that takes weights
 * whose magnitudes add up to more than 2 for u16, or 256 for u8.
 *
 * A mask of more than about 120 terms, or 400 for f32, may go through the FFT, tile by tile. Its
 * sums are then off by at most 2^−20 of the tile's largest pixel, times the sum of the mask's
 * 1-norm and 2-norm. That bound is measured, with a margin of about two. u8 and u16 images go that
 * way only if it is under 1/8 and 0.47, so they stay within 1, and a sum that is an integer is
 * exact. f32 keeps the bound above, and NaN spreads no further: where the FFT's bound would be the
 * larger, the filter sums directly, at that cost. The image's size may change the last bits. */
#ifndef QUERN_FILTER2D_H
#define QUERN_FILTER2D_H

#include <string.h>

#include "quern/threads.h"

/* A mask's longest side. Beyond it, create gives quern_status_size_overflow. */
#define QUERN_MAX_MASK_SIDE 16384

QUERN_BEGIN_DECLARATIONS

/* What lies outside the row abcd. Reflections repeat as often as the mask needs. */
enum quern_border {
  quern_border_zero = 0,      /* 000|abcd|000 */
  quern_border_replicate = 1, /* aaa|abcd|ddd */
  quern_border_reflect = 2,   /* cba|abcd|dcb */
  quern_border_reflect101 = 3 /* dcb|abcd|cba */
};

struct quern_filter2d_options {
  size_t struct_size;
  /* Of the input and the output: u8, u16, u32 or f32. Default u8. */
  enum quern_type type;
  /* Default zero. */
  enum quern_border border;
  /* 1 to 4, interleaved. Default 1. */
  size_t channels;
  /* 1 to QUERN_MAX_MASK_SIDE. Default 3. */
  size_t mask_height;
  size_t mask_width;
};

static inline struct quern_filter2d_options quern_default_filter2d_options(void) {
  struct quern_filter2d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.type = quern_type_u8;
  options.channels = 1;
  options.mask_height = 3;
  options.mask_width = 3;
  return options;
}

struct quern_filter2d;

/* The mask is [mask_height][mask_width]. */
QUERN_API enum quern_status quern_create_filter2d(const struct quern_filter2d_options* options,
                                                  const float* mask, struct quern_filter2d** op);

/* The filter whose mask[b][a] is vertical[b]·horizontal[a], at the cost of mask_height + mask_width
 * products a pixel. Values stay in f32 between the two passes, or for symmetric masks on u8 in 16
 * bits, if that keeps within the 1/8. It does not take u32. */
QUERN_API enum quern_status quern_create_separable_filter2d(
    const struct quern_filter2d_options* options, const float* vertical, const float* horizontal,
    struct quern_filter2d** op);

QUERN_API enum quern_status quern_get_filter2d_workspace_size(const struct quern_filter2d* op,
                                                              size_t height, size_t width,
                                                              size_t thread_count,
                                                              size_t* workspace_size);

/* Strides lead from one row to the next, and are at least width·channels. The output shares no
 * element with the input. An empty image does nothing. */
QUERN_API enum quern_status quern_run_filter2d(const struct quern_filter2d* op, size_t height,
                                               size_t width, const void* input, size_t input_stride,
                                               void* output, size_t output_stride, void* workspace,
                                               size_t workspace_size,
                                               const struct quern_threads* threads);

QUERN_API void quern_delete_filter2d(struct quern_filter2d* op);

QUERN_END_DECLARATIONS

#endif

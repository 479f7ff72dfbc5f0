/* Nearest and bilinear resizing of f32 NHWC images, as PyTorch's interpolate and ONNX's Resize do
 * it. It may shrink too, and does not antialias.
 *
 * Nearest copies every bit. Bilinear is within 2^−21 of the largest magnitude among an output's
 * four neighbours, and one of them that is not finite may spoil it even with a weight of 0. Sizes
 * are limited by QUERN_MAX_NN_DIMENSION. */
#ifndef QUERN_UPSAMPLE_H
#define QUERN_UPSAMPLE_H

#include <string.h>

#include "quern/conv2d.h"

QUERN_BEGIN_DECLARATIONS

enum quern_upsample_mode { quern_upsample_mode_nearest = 0, quern_upsample_mode_bilinear = 1 };

/* Where output i lies in the input, along an axis from n pixels to m with the scale s. Positions
 * beyond the first or the last pixel move to it. All but the first are ONNX's, computed in f64. */
enum quern_upsample_coordinates {
  /* PyTorch's without align_corners, computed in f32 as it does. It is asymmetric for nearest with
   * floor, which is its "nearest", and otherwise half_pixel. Nearest with half_up is its
   * "nearest-exact". */
  quern_upsample_coordinates_pytorch = 0,
  /* i·(n − 1)/(m − 1), or 0 if m is 1. */
  quern_upsample_coordinates_align_corners = 1,
  /* i/s. */
  quern_upsample_coordinates_asymmetric = 2,
  /* (i + 1/2)/s − 1/2, which is ONNX's default. */
  quern_upsample_coordinates_half_pixel = 3,
  /* The same, but 0 if m is 1. */
  quern_upsample_coordinates_pytorch_half_pixel = 4,
  /* half_pixel plus (n − m/s)/2, so that the two centres meet. */
  quern_upsample_coordinates_half_pixel_symmetric = 5
};

/* How nearest goes from a position to a pixel. */
enum quern_upsample_rounding {
  quern_upsample_rounding_floor = 0,
  quern_upsample_rounding_ceil = 1,
  /* ONNX's default, round_prefer_floor. */
  quern_upsample_rounding_half_down = 2,
  quern_upsample_rounding_half_up = 3
};

struct quern_upsample2d_options {
  size_t struct_size;
  /* No default. */
  size_t channels;
  /* Each axis needs a size, a finite scale, or both. A size of 0 means floor(n·s), and a scale of 0
   * means m/n. */
  size_t output_height;
  size_t output_width;
  double scale_height;
  double scale_width;
  /* From one pixel to the next, as in quern/conv2d.h. The default of 0 means `channels`. */
  size_t input_pixel_stride;
  size_t output_pixel_stride;
  enum quern_upsample_mode mode;
  enum quern_upsample_coordinates coordinates;
  enum quern_upsample_rounding rounding;
};

/* PyTorch's "nearest", with no size yet. */
static inline struct quern_upsample2d_options quern_default_upsample2d_options(void) {
  struct quern_upsample2d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

struct quern_upsample2d;

QUERN_API enum quern_status quern_create_upsample2d(const struct quern_upsample2d_options* options,
                                                    struct quern_upsample2d** op);

/* The height and the width are the input's. An empty image gives quern_status_invalid_shape, and an
 * empty result quern_status_input_too_small. */
QUERN_API enum quern_status quern_get_upsample2d_output_size(const struct quern_upsample2d* op,
                                                             size_t height, size_t width,
                                                             size_t* output_height,
                                                             size_t* output_width);

/* About two rows of the output for each thread. */
QUERN_API enum quern_status quern_get_upsample2d_workspace_size(const struct quern_upsample2d* op,
                                                                size_t batch, size_t height,
                                                                size_t width, size_t thread_count,
                                                                size_t* workspace_size);

/* The output shares no element with the input. A batch of 0 does nothing. */
QUERN_API enum quern_status quern_run_upsample2d(const struct quern_upsample2d* op, size_t batch,
                                                 size_t height, size_t width, const float* input,
                                                 float* output, void* workspace,
                                                 size_t workspace_size,
                                                 const struct quern_threads* threads);

QUERN_API void quern_delete_upsample2d(struct quern_upsample2d* op);

QUERN_END_DECLARATIONS

#endif

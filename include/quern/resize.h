/* Resizes u8 images, bit for bit as Pillow or OpenCV does.
 *
 * Pillow's interpolations are antialiased, and equal Image.resize of Pillow 13.0 in modes L and
 * RGB. There is one pass for each axis whose size changes, and each pass rounds to u8. OpenCV's are
 * not antialiased, and equal cv::resize of OpenCV 5.1, given the output's size.
 *
 * Each channel is resized alone, a fourth one too: Pillow's RGBA mode premultiplies by alpha, and
 * this does not. */
#ifndef QUERN_RESIZE_H
#define QUERN_RESIZE_H

#include <string.h>

#include "quern/threads.h"

/* The longest side of an input or an output. Beyond it, the status is quern_status_size_overflow.
 */
#define QUERN_MAX_IMAGE_SIDE 16777216

/* The most channels for OpenCV's interpolations. Pillow's take 4. */
#define QUERN_MAX_RESIZE_CHANNELS 512

QUERN_BEGIN_DECLARATIONS

enum quern_interpolation {
  /* The first three are Pillow's. */
  quern_interpolation_bilinear = 0,
  /* With a = −0.5. */
  quern_interpolation_bicubic = 1,
  /* With three lobes. Its weights come from the C library's sin(), as Pillow's do. */
  quern_interpolation_lanczos = 2,
  /* INTER_LINEAR_EXACT, which is within 1 of INTER_LINEAR. */
  quern_interpolation_opencv_bilinear = 3,
  /* INTER_NEAREST, which rounds positions down: not INTER_NEAREST_EXACT, nor Pillow's NEAREST. */
  quern_interpolation_opencv_nearest = 4
};

/* The order of Pillow's passes changes the bits. OpenCV's interpolations ignore it. */
enum quern_pass_order {
  /* Pillow 13.0's rule, whatever later versions do: vertical first if the height shrinks, and by
   * more than twice as many pixels as the width does. */
  quern_pass_order_auto = 0,
  /* As Pillow 12.3, unless the height shrinks and is more than 100 times the width. */
  quern_pass_order_horizontal_first = 1,
  quern_pass_order_vertical_first = 2
};

struct quern_resize_options {
  size_t struct_size;
  /* Interleaved: 1 to 4, or to QUERN_MAX_RESIZE_CHANNELS for OpenCV's interpolations. Default 3. */
  size_t channels;
  /* At least 1. There is no default. */
  size_t output_height;
  size_t output_width;
  /* Create computes the weights for an input of this size. Any other size gives the same bits, but
   * computes its weights in each run. Default 0, for no size. */
  size_t expected_height;
  size_t expected_width;
  /* Default bicubic. */
  enum quern_interpolation interpolation;
  /* Default auto. */
  enum quern_pass_order pass_order;
};

static inline struct quern_resize_options quern_default_resize_options(void) {
  struct quern_resize_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.channels = 3;
  options.interpolation = quern_interpolation_bicubic;
  return options;
}

struct quern_resize;

QUERN_API enum quern_status quern_create_resize(const struct quern_resize_options* options,
                                                struct quern_resize** op);

/* The height and the width are the input's. A smaller input may need a larger workspace. */
QUERN_API enum quern_status quern_get_resize_workspace_size(const struct quern_resize* op,
                                                            size_t height, size_t width,
                                                            size_t thread_count,
                                                            size_t* workspace_size);

/* Strides lead from one row to the next, and are at least a row's width·channels. The output shares
 * no element with the input. An empty input gives quern_status_invalid_shape. */
QUERN_API enum quern_status quern_run_resize(const struct quern_resize* op, size_t height,
                                             size_t width, const uint8_t* input,
                                             size_t input_stride, uint8_t* output,
                                             size_t output_stride, void* workspace,
                                             size_t workspace_size,
                                             const struct quern_threads* threads);

QUERN_API void quern_delete_resize(struct quern_resize* op);

QUERN_END_DECLARATIONS

#endif

/* From a decoded u8 photo to a model's input, in one pass that computes only the pixels it keeps.
 * The result is that of these steps, and has the same bits on every ISA:
 *
 * 1. Turn YUV into u8 RGB, rotate, mirror, and then resize, as <quern/resize.h> does, to the size
 *    that `fit` gives.
 * 2. Centre on the output. A longer side is cropped, from an offset rounded half to even. A shorter
 *    one is padded, with the odd pixel at the bottom or the right.
 * 3. Change the channel order. Grey is repeated, a missing alpha is 255, and colour becomes grey as
 *    in Pillow: (19595·R + 38470·G + 7471·B + 32768) >> 16.
 * 4. v = (pixel/divisor − mean)/deviation in f32, with each operation rounded.
 * 5. Store v as f32, or rounded to nearest-even as f16 or bf16. u8 and i8 hold
 *    round(v/scale) + zero_point, with ties to even, saturated. */
#ifndef QUERN_PREPROCESS_H
#define QUERN_PREPROCESS_H

#include <stdbool.h>

#include "quern/resize.h"

QUERN_BEGIN_DECLARATIONS

/* How the image is resized to a box. Sizes are rounded as in timm's crop modes. */
enum quern_fit {
  /* Covers the box and keeps its aspect ratio: timm's "center". The long side is truncated if the
   * box is square, as in torchvision, and is otherwise rounded half to even. */
  quern_fit_crop = 0,
  /* Fits inside the box and keeps its aspect ratio. The short side is rounded half to even, and
   * is at least 1. */
  quern_fit_letterbox = 1,
  /* Takes the box's size: "squash". */
  quern_fit_stretch = 2,
  /* A letterbox that is padded with the pixel nearest to divisor·mean, whatever `fill` is:
   * "border". */
  quern_fit_letterbox_mean = 3
};

enum quern_channel_order {
  quern_channel_order_rgb = 0,
  quern_channel_order_bgr = 1,
  quern_channel_order_rgba = 2,
  quern_channel_order_bgra = 3,
  quern_channel_order_grey = 4
};

enum quern_image_layout { quern_image_layout_nhwc = 0, quern_image_layout_nchw = 1 };

/* In YUV, each 2×2 block of pixels shares one U and one V, as they are. An odd side has one more
 * row or column of them, for its last pixels. */
enum quern_pixel_format {
  /* One plane, of whole pixels in `input_order`. */
  quern_pixel_format_interleaved = 0,
  /* A plane of Y, and one of U and V in turn. */
  quern_pixel_format_nv12 = 1,
  /* The same with V first. */
  quern_pixel_format_nv21 = 2,
  /* Planes of Y, of U and of V. For YV12, swap the last two in quern_run_preprocess_planes(). */
  quern_pixel_format_i420 = 3
};

/* Colours are computed with 20 bits of fraction, rounded half up and saturated. BT.601 in the
 * limited range has the bits of OpenCV's cvtColor, and is within 1 of the standard's formula. The
 * other three are within 0.501 of theirs. */
enum quern_yuv_matrix { quern_yuv_matrix_bt601 = 0, quern_yuv_matrix_bt709 = 1 };

enum quern_yuv_range {
  /* Y is 16 to 235, and U and V are 16 to 240. A lower Y counts as 16. */
  quern_yuv_range_limited = 0,
  /* All are 0 to 255, as in JPEG. */
  quern_yuv_range_full = 1
};

/* The clockwise turn, in degrees, that makes the input upright. */
enum quern_rotation {
  quern_rotation_0 = 0,
  quern_rotation_90 = 1,
  quern_rotation_180 = 2,
  quern_rotation_270 = 3
};

struct quern_preprocess_options {
  size_t struct_size;
  /* At least 1. There is no default. */
  size_t output_height;
  size_t output_width;
  /* The box that the image is resized to. Default 0, for the output's side. */
  size_t resize_height;
  size_t resize_width;
  /* Default crop. */
  enum quern_fit fit;
  /* Default RGB. A YUV input ignores the first. */
  enum quern_channel_order input_order;
  enum quern_channel_order output_order;
  /* Default NHWC. */
  enum quern_image_layout layout;
  /* Of the output: f32, f16, bf16, u8 or i8. Default f32. */
  enum quern_type type;
  /* Finite and above 0. Default 255. */
  float divisor;
  /* For each of the output's channels. Finite, and a deviation is above 0. Defaults 0 and 1. */
  float mean[4];
  float deviation[4];
  /* For u8 and i8. The scale is finite and above 0, and the zero point is a value of the type. The
   * defaults, 1/255 and 0, give the pixels back in u8. */
  float scale;
  int32_t zero_point;
  /* The padding's pixel, in the output's channel order. It goes through steps 4 and 5. Default 0.
   */
  uint8_t fill[4];
  /* These four are as in quern_resize_options. */
  enum quern_interpolation interpolation;
  enum quern_pass_order pass_order;
  size_t expected_height;
  size_t expected_width;
  /* Default interleaved. */
  enum quern_pixel_format input_format;
  /* For YUV. Defaults BT.601 and limited. */
  enum quern_yuv_matrix yuv_matrix;
  enum quern_yuv_range yuv_range;
  /* Default 0. Every call and option takes the input's size as it is stored, before this turn. */
  enum quern_rotation rotation;
  /* Swaps left and right, after the rotation. Default false. */
  bool mirror;
};

static inline struct quern_preprocess_options quern_default_preprocess_options(void) {
  struct quern_preprocess_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.interpolation = quern_interpolation_bicubic;
  options.type = quern_type_f32;
  options.divisor = 255;
  options.deviation[0] = options.deviation[1] = options.deviation[2] = options.deviation[3] = 1;
  options.scale = 1.0f / 255;
  return options;
}

/* timm's evaluation transform, exactly: bicubic, with ImageNet's mean and deviation, to NCHW. The
 * arguments are in a model's config.json, and are 224 and 0.95 for resnet18.a1_in1k. Create refuses
 * a crop_pct that leaves size/crop_pct outside 1 to QUERN_MAX_IMAGE_SIDE. */
static inline struct quern_preprocess_options quern_timm_preprocess_options(size_t size,
                                                                            double crop_pct) {
  const float mean[3] = {0.485f, 0.456f, 0.406f};
  const float deviation[3] = {0.229f, 0.224f, 0.225f};
  const double side = crop_pct > 0 ? (double)size / crop_pct : 0;
  struct quern_preprocess_options options = quern_default_preprocess_options();
  options.output_height = options.output_width = size;
  options.resize_height = side >= 1 && side <= QUERN_MAX_IMAGE_SIDE ? (size_t)side : SIZE_MAX;
  options.resize_width = options.resize_height;
  options.layout = quern_image_layout_nchw;
  memcpy(options.mean, mean, sizeof mean);
  memcpy(options.deviation, deviation, sizeof deviation);
  return options;
}

struct quern_preprocess;

QUERN_API enum quern_status quern_create_preprocess(const struct quern_preprocess_options* options,
                                                    struct quern_preprocess** op);

/* Where the resized image lies on the output, for mapping a model's coordinates back to the upright
 * photo. The offsets are negative where it is cropped. */
struct quern_placement {
  ptrdiff_t top;
  ptrdiff_t left;
  size_t height;
  size_t width;
};

/* In these four calls, the height and the width are the input's. One that would be resized to more
 * than INT32_MAX gives quern_status_size_overflow. */
QUERN_API enum quern_status quern_get_preprocess_placement(const struct quern_preprocess* op,
                                                           size_t height, size_t width,
                                                           struct quern_placement* placement);

/* A smaller input may need a larger workspace. */
QUERN_API enum quern_status quern_get_preprocess_workspace_size(const struct quern_preprocess* op,
                                                                size_t height, size_t width,
                                                                size_t thread_count,
                                                                size_t* workspace_size);

/* Strides lead from one row to the next, and are at least a row's elements. In NCHW a row has one
 * channel, and the planes are output_height·output_stride apart. The output shares no element with
 * the input. An empty input gives quern_status_invalid_shape.
 *
 * For YUV, `input` is the Y plane, and each other plane follows the last stride of the one before.
 * Their stride is half of `input_stride`, rounded up, for I420, and twice that for NV12 and NV21.
 */
QUERN_API enum quern_status quern_run_preprocess(const struct quern_preprocess* op, size_t height,
                                                 size_t width, const uint8_t* input,
                                                 size_t input_stride, void* output,
                                                 size_t output_stride, void* workspace,
                                                 size_t workspace_size,
                                                 const struct quern_threads* threads);

/* The stride leads from one row to the next, and is at least a row's bytes. */
struct quern_image_plane {
  const uint8_t* data;
  size_t stride;
};

/* No plane. */
static inline struct quern_image_plane quern_default_image_plane(void) {
  struct quern_image_plane plane;
  memset(&plane, 0, sizeof plane);
  return plane;
}

/* The same for planes that lie anywhere: as many as the input's format has, in its order. */
QUERN_API enum quern_status quern_run_preprocess_planes(const struct quern_preprocess* op,
                                                        size_t height, size_t width,
                                                        const struct quern_image_plane* planes,
                                                        void* output, size_t output_stride,
                                                        void* workspace, size_t workspace_size,
                                                        const struct quern_threads* threads);

QUERN_API void quern_delete_preprocess(struct quern_preprocess* op);

QUERN_END_DECLARATIONS

#endif

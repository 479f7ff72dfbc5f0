/* From a decoded u8 photo to a model's input, in one pass that computes only the pixels it keeps.
 * The result is that of these steps, and has the same bits on every ISA:
 *
 * 1. Resize, as <quern/resize.h> does, to the size that `fit` gives.
 * 2. Centre on the output. A longer side is cropped, from an offset rounded half to even. A shorter
 *    one is padded, with the odd pixel at the bottom or the right.
 * 3. Change the channel order. Grey is repeated, a missing alpha is 255, and colour becomes grey as
 *    in Pillow: (19595·R + 38470·G + 7471·B + 32768) >> 16.
 * 4. v = (pixel/divisor − mean)/deviation in f32, with each operation rounded.
 * 5. Store v as f32, or rounded to nearest-even as f16 or bf16. u8 and i8 hold
 *    round(v/scale) + zero_point, with ties to even, saturated. */
#ifndef QUERN_PREPROCESS_H
#define QUERN_PREPROCESS_H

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
  /* Default RGB. The input is interleaved. */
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

/* Where the resized image lies on the output, for mapping a model's coordinates back to the photo.
 * The offsets are negative where it is cropped. */
struct quern_placement {
  ptrdiff_t top;
  ptrdiff_t left;
  size_t height;
  size_t width;
};

/* In these three calls, the height and the width are the input's. One that would be resized to more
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
 * the input. An empty input gives quern_status_invalid_shape. */
QUERN_API enum quern_status quern_run_preprocess(const struct quern_preprocess* op, size_t height,
                                                 size_t width, const uint8_t* input,
                                                 size_t input_stride, void* output,
                                                 size_t output_stride, void* workspace,
                                                 size_t workspace_size,
                                                 const struct quern_threads* threads);

QUERN_API void quern_delete_preprocess(struct quern_preprocess* op);

QUERN_END_DECLARATIONS

#endif

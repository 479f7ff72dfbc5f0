// The options of resize, preprocess and convert.
#include "quern.h"
#include "web/glue/describe.h"

#define RESIZE                                                                                    \
  FIELD(output_height), FIELD(output_width), FIELD(interpolation), WORD(interpolation, bilinear), \
      WORD(interpolation, bicubic), WORD(interpolation, lanczos),                                 \
      WORD(interpolation, opencv_bilinear), WORD(interpolation, opencv_nearest),                  \
      FIELD(pass_order), WORD(pass_order, auto), WORD(pass_order, horizontal_first),              \
      WORD(pass_order, vertical_first)

#define ORDER(name)                                                                           \
  FIELD(name), WORD(channel_order, rgb), WORD(channel_order, bgr), WORD(channel_order, rgba), \
      WORD(channel_order, bgra), WORD(channel_order, grey)

#define CHANNELS(name) FIELD(name[0]), FIELD(name[1]), FIELD(name[2]), FIELD(name[3])

#define TYPE(name)                                                                 \
  FIELD(name), ALIAS("float32", quern_type_f32), ALIAS("float16", quern_type_f16), \
      ALIAS("bfloat16", quern_type_bf16), ALIAS("uint8", quern_type_u8),           \
      ALIAS("int8", quern_type_i8), ALIAS("uint16", quern_type_u16),               \
      ALIAS("int16", quern_type_i16), ALIAS("uint32", quern_type_u32),             \
      ALIAS("int32", quern_type_i32)

OPTIONS(resize, RESIZE, FIELD(channels))

OPTIONS(preprocess, RESIZE, FIELD(resize_height), FIELD(resize_width), ORDER(input_order),
        ORDER(output_order), TYPE(type), FIELD(divisor), CHANNELS(mean), CHANNELS(deviation),
        CHANNELS(fill), FIELD(scale), FIELD(zero_point), FIELD(mirror), FIELD(fit), WORD(fit, crop),
        WORD(fit, letterbox), WORD(fit, stretch), WORD(fit, letterbox_mean), FIELD(layout),
        WORD(image_layout, nhwc), WORD(image_layout, nchw), FIELD(input_format),
        WORD(pixel_format, interleaved), WORD(pixel_format, nv12), WORD(pixel_format, nv21),
        WORD(pixel_format, i420), FIELD(yuv_matrix), WORD(yuv_matrix, bt601),
        WORD(yuv_matrix, bt709), FIELD(yuv_range), WORD(yuv_range, limited), WORD(yuv_range, full),
        FIELD(rotation), WORD(rotation, 0), WORD(rotation, 90), WORD(rotation, 180),
        WORD(rotation, 270))

EXPORT(timm_preprocess) void web_timm_preprocess(size_t height, size_t width, double crop_pct) {
  struct quern_preprocess_options* options = &preprocess_fields;
  *options = quern_timm_preprocess_options(height, crop_pct);
  options->output_width = width;
  options->resize_width = quern_timm_preprocess_options(width, crop_pct).resize_width;
  if (options->resize_height != options->resize_width) {
    // timm hands its interpolation on only for a square.
    options->interpolation = quern_interpolation_bilinear;
  }
}

LAYOUT(placement, struct quern_placement, FIELD(top), FIELD(left), FIELD(height), FIELD(width))

EXPORT(default_placement) void web_default_placement(void) {
  placement_fields = (struct quern_placement){0};
}

// A conversion of one dense array to another.
struct conversion {
  struct quern_convert_options convert;
  enum quern_rounding rounding;
  enum quern_type input_type;
  enum quern_type output_type;
};

LAYOUT(convert, struct conversion, FIELD(convert.channels), FIELD(convert.scales),
       FIELD(convert.offsets), TYPE(input_type), TYPE(output_type), FIELD(rounding),
       ALIAS("nearest", quern_rounding_nearest_even), WORD(rounding, truncate))

EXPORT(default_convert) void web_default_convert(void) {
  convert_fields = (struct conversion){.convert = quern_default_convert_options()};
  convert_fields.convert.roundings = &convert_fields.rounding;
}

EXPORT(run_conversion)
enum quern_status web_run_conversion(const struct quern_convert* op, size_t width,
                                     const void* input, void* output, void* workspace,
                                     size_t workspace_size) {
  const struct conversion* c = &convert_fields;
  const size_t channels = c->convert.channels;
  const struct quern_view x = quern_interleaved_view(c->input_type, input, width, channels);
  const struct quern_view y = quern_interleaved_view(c->output_type, output, width, channels);
  return quern_run_convert(op, 1, width, &x, &y, workspace, workspace_size, NULL);
}

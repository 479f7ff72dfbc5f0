#include "quern/preprocess.h"

#include <nanobind/stl/tuple.h>

#include "python/src/support/binding.h"
#include "python/src/support/cache.h"
#include "python/src/support/frames.h"
#include "python/src/support/images.h"

namespace quern::python {
namespace {

// Frames of one size share their weights.
template <typename Options, typename Op>
std::shared_ptr<Op> Reuse(quern_status (*create)(const Options*, Op**), void (*destroy)(Op*),
                          const Options& options) {
  return Cached(BytesOf(options), [&] { return Create(create, destroy, &options); });
}

Array Photo(nb::handle image, size_t most_channels = 4) {
  Array x = InputImage(image, {quern_type_u8}, most_channels);
  if (x.size() == 0) {
    RefuseValue("image", "at least 1 by 1", "of shape " + Describe(x.shape()));
  }
  return x;
}

// (height, width), from that, from one side for both, or from timm's (channels, height, width).
// `channels` is 0 where it is not known.
Shape OutputSize(const Integers& size, size_t channels) {
  const Shape sides = CountList(size, "size", 1, QUERN_MAX_IMAGE_SIDE);
  if (sides.size() == 3 && (channels == 0 ? sides[0] <= 4 : sides[0] == channels)) {
    return {sides[1], sides[2]};
  }
  if (sides.size() != 1 && sides.size() != 2) {
    RefuseValue("size",
                "an int, (height, width) or (" +
                    (channels == 0 ? "channels" : std::to_string(channels)) + ", height, width)",
                nb::repr(size).c_str());
  }
  return {sides[0], sides.back()};
}

quern_interpolation InterpolationOf(nb::handle word) {
  return Choice<quern_interpolation>(word, "interpolation",
                                     {{"bilinear", quern_interpolation_bilinear},
                                      {"bicubic", quern_interpolation_bicubic},
                                      {"lanczos", quern_interpolation_lanczos},
                                      {"opencv_bilinear", quern_interpolation_opencv_bilinear},
                                      {"opencv_nearest", quern_interpolation_opencv_nearest}});
}

template <typename Options>
void SetResize(Options& options, const Shape& size, nb::handle interpolation,
               nb::handle pass_order) {
  options.output_height = size[0];
  options.output_width = size[1];
  options.interpolation = InterpolationOf(interpolation);
  options.pass_order =
      Choice<quern_pass_order>(pass_order, "pass_order",
                               {{"auto", quern_pass_order_auto},
                                {"horizontal_first", quern_pass_order_horizontal_first},
                                {"vertical_first", quern_pass_order_vertical_first}});
}

Result Resize(const ArrayLike& image, const Integers& size, const Word& interpolation,
              const Word& pass_order, const Out& out, Threads threads) {
  const quern_interpolation kind = InterpolationOf(interpolation);
  const bool is_opencv =
      kind == quern_interpolation_opencv_bilinear || kind == quern_interpolation_opencv_nearest;
  const Array x = Photo(image, is_opencv ? QUERN_MAX_RESIZE_CHANNELS : 4);
  quern_resize_options options = quern_default_resize_options();
  SetResize(options, OutputSize(size, ChannelsOf(x)), interpolation, pass_order);
  options.channels = ChannelsOf(x);
  options.expected_height = x.shape(0);
  options.expected_width = x.shape(1);
  const auto op = Reuse(quern_create_resize, quern_delete_resize, options);
  Shape shape = x.shape();
  shape[0] = options.output_height;
  shape[1] = options.output_width;
  const Output y(out, quern_type_u8, shape, {&x}, Layout::kRows);
  Run(threads,
      Ask(quern_get_resize_workspace_size, op.get(), x.shape(0), x.shape(1), threads.count),
      quern_run_resize, op.get(), x.shape(0), x.shape(1), x.data<uint8_t>(), x.stride(0),
      y.data<uint8_t>(), y.stride(0));
  return y.Finish();
}

struct Order {
  quern_channel_order value;
  size_t channels;
};

Order OrderOf(nb::handle word, const char* name) {
  return Choice<Order>(word, name,
                       {{"rgb", {quern_channel_order_rgb, 3}},
                        {"bgr", {quern_channel_order_bgr, 3}},
                        {"rgba", {quern_channel_order_rgba, 4}},
                        {"bgra", {quern_channel_order_bgra, 4}},
                        {"grey", {quern_channel_order_grey, 1}},
                        {"gray", {quern_channel_order_grey, 1}}});
}

quern_channel_order InputOrder(const Array& x, const Word& word) {
  const size_t channels = ChannelsOf(x);
  if (word.is_none()) {
    if (channels == 2) {
      RefuseValue("image", "of 1, 3 or 4 channels", "of shape " + Describe(x.shape()));
    }
    return channels == 1   ? quern_channel_order_grey
           : channels == 3 ? quern_channel_order_rgb
                           : quern_channel_order_rgba;
  }
  const Order order = OrderOf(word, "input_order");
  if (order.channels != channels) {
    RefuseValue("image",
                "of " + std::to_string(order.channels) + " channels for " + nb::repr(word).c_str(),
                "of shape " + Describe(x.shape()));
  }
  return order.value;
}

void SetFit(quern_preprocess_options& options, const Word& fit, const Integers& resize) {
  options.fit = Choice<quern_fit>(fit, "fit",
                                  {{"crop", quern_fit_crop},
                                   {"letterbox", quern_fit_letterbox},
                                   {"letterbox_mean", quern_fit_letterbox_mean},
                                   {"stretch", quern_fit_stretch}});
  if (!resize.is_none()) {
    const Shape sides = Counts(resize, "resize", 2, 1, QUERN_MAX_IMAGE_SIDE);
    options.resize_height = sides[0];
    options.resize_width = sides[1];
  }
}

void SetOutputType(quern_preprocess_options& options, const DTypeLike& dtype, const Real& scale,
                   const Integer& zero_point) {
  options.type =
      TypeArgument(dtype, "dtype",
                   {quern_type_f32, quern_type_f16, quern_type_bf16, quern_type_u8, quern_type_i8});
  const bool is_quantized = options.type == quern_type_u8 || options.type == quern_type_i8;
  options.scale =
      static_cast<float>(is_quantized ? Number(scale, "scale", kPositive) : Number(scale, "scale"));
  const int64_t lowest = options.type == quern_type_i8 ? INT8_MIN : 0;
  options.zero_point =
      static_cast<int32_t>(WholeNumber(zero_point, "zero_point", lowest, lowest + UINT8_MAX));
}

quern_rotation RotationOf(const Integer& rotation) {
  const int64_t degrees = WholeNumber(rotation, "rotation", -360, 360);
  if (degrees % 90 != 0) {
    RefuseValue("rotation", "a multiple of 90 degrees", std::to_string(degrees));
  }
  return static_cast<quern_rotation>((degrees + 360) / 90 % 4);
}

void SetCamera(quern_preprocess_options& options, const Word& input_format, const Word& yuv_matrix,
               const Word& yuv_range, const Integer& rotation, const Flag& mirror) {
  options.input_format =
      Choice<quern_pixel_format>(input_format, "input_format",
                                 {{"interleaved", quern_pixel_format_interleaved},
                                  {"nv12", quern_pixel_format_nv12},
                                  {"nv21", quern_pixel_format_nv21},
                                  {"i420", quern_pixel_format_i420}});
  options.yuv_matrix = Choice<quern_yuv_matrix>(
      yuv_matrix, "yuv_matrix",
      {{"bt601", quern_yuv_matrix_bt601}, {"bt709", quern_yuv_matrix_bt709}});
  options.yuv_range = Choice<quern_yuv_range>(
      yuv_range, "yuv_range",
      {{"limited", quern_yuv_range_limited}, {"full", quern_yuv_range_full}});
  options.rotation = RotationOf(rotation);
  options.mirror = Truth(mirror, "mirror");
}

// Sets the order of an interleaved image. `channels` are the output's.
Frame InputFrame(quern_preprocess_options& options, size_t channels, const FrameLike& image,
                 const Word& input_order) {
  if (options.input_format != quern_pixel_format_interleaved) {
    if (!input_order.is_none()) {
      RefuseValue("input_order", "None for a YUV frame", nb::repr(input_order).c_str());
    }
    return InputYuv(image, options.input_format);
  }
  const size_t wanted =
      input_order.is_none() ? channels : OrderOf(input_order, "input_order").channels;
  Array x = Photo(WithPlainColours(image, wanted == 4));
  options.input_order = InputOrder(x, input_order);
  return FrameOf(std::move(x));
}

Result Apply(quern_preprocess_options options, size_t channels, const FrameLike& image,
             const Word& input_order, const Word& layout, const Out& out, Threads threads) {
  const Frame x = InputFrame(options, channels, image, input_order);
  options.layout = Choice<quern_image_layout>(
      layout, "layout", {{"nhwc", quern_image_layout_nhwc}, {"nchw", quern_image_layout_nchw}});
  options.expected_height = x.height;
  options.expected_width = x.width;
  const auto op = Reuse(quern_create_preprocess, quern_delete_preprocess, options);
  const bool planar = options.layout == quern_image_layout_nchw;
  const Output y(out, options.type,
                 planar ? Shape{channels, options.output_height, options.output_width}
                        : Shape{options.output_height, options.output_width, channels},
                 {&x.arrays[0], &x.arrays[1], &x.arrays[2]},
                 planar ? Layout::kContiguous : Layout::kRows);
  Run(threads, Ask(quern_get_preprocess_workspace_size, op.get(), x.height, x.width, threads.count),
      quern_run_preprocess_planes, op.get(), x.height, x.width, x.planes.data(), y.data(),
      y.stride(planar ? 1 : 0));
  return y.Finish();
}

Result Preprocess(const FrameLike& image, const Integers& size, const Word& fit,
                  const Integers& resize, const Word& interpolation, const Word& pass_order,
                  const Integers& fill, const Word& input_order, const Word& output_order,
                  const Real& divisor, const ArrayLike& mean, const ArrayLike& deviation,
                  const Word& layout, const DTypeLike& dtype, const Real& scale,
                  const Integer& zero_point, const Word& input_format, const Word& yuv_matrix,
                  const Word& yuv_range, const Integer& rotation, const Flag& mirror,
                  const Out& out, Threads threads) {
  quern_preprocess_options options = quern_default_preprocess_options();
  const Order order = OrderOf(output_order, "output_order");
  SetResize(options, OutputSize(size, order.channels), interpolation, pass_order);
  SetFit(options, fit, resize);
  options.output_order = order.value;
  SetOutputType(options, dtype, scale, zero_point);
  options.divisor = static_cast<float>(Number(divisor, "divisor", kPositive));
  const Shape fills = Counts(fill, "fill", order.channels, 0, UINT8_MAX);
  const std::vector<float> means =
      PerChannel(FloatVector(mean, "mean", {}), "mean", order.channels);
  const std::vector<float> deviations =
      PerChannel(FloatVector(deviation, "deviation", {}), "deviation", order.channels);
  for (size_t c = 0; c < order.channels; c++) {
    options.fill[c] = fills[c];
    options.mean[c] = static_cast<float>(InRange(means[c], "mean", kFinite));
    options.deviation[c] = static_cast<float>(InRange(deviations[c], "deviation", kPositive));
  }
  SetCamera(options, input_format, yuv_matrix, yuv_range, rotation, mirror);
  return Apply(options, order.channels, image, input_order, layout, out, threads);
}

Result TimmPreprocess(const FrameLike& image, const Integers& size, const Real& crop_pct,
                      const Word& input_order, const Word& layout, const DTypeLike& dtype,
                      const Real& scale, const Integer& zero_point, const Word& input_format,
                      const Word& yuv_matrix, const Word& yuv_range, const Integer& rotation,
                      const Flag& mirror, const Out& out, Threads threads) {
  const Shape sides = OutputSize(size, 3);
  const double share = Number(crop_pct, "crop_pct", kPositive);
  quern_preprocess_options options = quern_timm_preprocess_options(sides[0], share);
  options.output_width = sides[1];
  options.resize_width = quern_timm_preprocess_options(sides[1], share).resize_width;
  if (options.resize_height != options.resize_width) {
    // timm hands its interpolation on only for a square.
    options.interpolation = quern_interpolation_bilinear;
  }
  if (std::max(options.resize_height, options.resize_width) > QUERN_MAX_IMAGE_SIDE) {
    RefuseValue("size/crop_pct", "from 1 to " + std::to_string(QUERN_MAX_IMAGE_SIDE),
                Describe(sides) + "/" + Describe(share));
  }
  SetOutputType(options, dtype, scale, zero_point);
  SetCamera(options, input_format, yuv_matrix, yuv_range, rotation, mirror);
  return Apply(options, 3, image, input_order, layout, out, threads);
}

std::tuple<ptrdiff_t, ptrdiff_t, size_t, size_t> Placement(const Integers& image_size,
                                                           const Integers& size, const Word& fit,
                                                           const Integers& resize,
                                                           const Integer& rotation) {
  Shape sides = CountList(image_size, "image_size", 1, QUERN_MAX_IMAGE_SIDE);
  // An image's whole shape ends with its channels.
  if (sides.size() != 3 || sides[2] > 4) {
    sides = Counts(image_size, "image_size", 2, 1, QUERN_MAX_IMAGE_SIDE);
  }
  quern_preprocess_options options = quern_default_preprocess_options();
  SetResize(options, OutputSize(size, 0), nb::str("bicubic"), nb::str("auto"));
  SetFit(options, fit, resize);
  options.rotation = RotationOf(rotation);
  const auto op = Create(quern_create_preprocess, quern_delete_preprocess, &options);
  quern_placement placement = {};
  Check(quern_get_preprocess_placement(op.get(), sides[0], sides[1], &placement));
  return {placement.top, placement.left, placement.height, placement.width};
}

QUERN_BINDINGS(module) {
  const quern_preprocess_options defaults = quern_default_preprocess_options();
  const auto interpolation = "interpolation"_a = "bicubic";
  const auto pass_order = "pass_order"_a = "auto";
  const auto fit = "fit"_a = "crop";
  const auto resize = OptionalArgument("resize");
  const auto input_order = OptionalArgument("input_order");
  const auto input_format = "input_format"_a = "interleaved";
  const auto yuv_matrix = "yuv_matrix"_a = "bt601";
  const auto yuv_range = "yuv_range"_a = "limited";
  const auto rotation = "rotation"_a = 0;
  const auto mirror = "mirror"_a = false;
  module.def("resize", Resize, "image"_a, "size"_a, interpolation, nb::kw_only(), pass_order,
             OutArgument(), ThreadsArgument(),
             "Resizes a uint8 image, [H, W] or [H, W, 1 to 4], to size = (height, width).\n\n"
             "'bilinear', 'bicubic' and 'lanczos' are antialiased, and have the bits of Pillow 13\n"
             "in modes L and RGB. A fourth channel is resized like the others. pass_order may\n"
             "force 'horizontal_first', as in earlier Pillow, or 'vertical_first'.\n\n"
             "'opencv_bilinear' and 'opencv_nearest' have the bits of OpenCV's INTER_LINEAR_EXACT\n"
             "and INTER_NEAREST, and take up to 512 channels.");
  module.def(
      "preprocess", Preprocess, "image"_a, "size"_a, nb::kw_only(), fit, resize, interpolation,
      pass_order, "fill"_a = 0, input_order, "output_order"_a = "rgb",
      "divisor"_a = defaults.divisor, "mean"_a = 0.0, "deviation"_a = 1.0, "layout"_a = "nhwc",
      "dtype"_a = "float32", "scale"_a = defaults.scale, "zero_point"_a = 0, input_format,
      yuv_matrix, yuv_range, rotation, mirror, OutArgument(), ThreadsArgument(),
      "From a uint8 photo to a model's input of size = (height, width), in one pass.\n\n"
      "1. As resize() does, fits the image to the box `resize`, by default `size`: 'crop' covers\n"
      "   it, 'letterbox' stays inside it, and 'stretch' takes its shape.\n"
      "2. Crops the centre, or pads with the pixel `fill`. 'letterbox_mean' pads with the mean.\n"
      "3. Changes the order: 'rgb', 'bgr', 'rgba', 'bgra' or 'grey'. The input's default is\n"
      "   'grey', 'rgb' or 'rgba', by its channels. A Pillow image is converted by its mode.\n"
      "4. v = (pixel/divisor - mean)/deviation in float32, for each of the output's channels.\n"
      "5. Gives [H, W, C] for 'nhwc' or [C, H, W] for 'nchw', as float32, float16 or bfloat16, or\n"
      "   as round(v/scale) + zero_point in uint8 or int8.\n\n"
      "A camera's frame has the input_format 'nv12', 'nv21' or 'i420'. It is a tuple of planes,\n"
      "(y, chroma) or (y, u, v), or OpenCV's array [height*3/2, width]. yuv_matrix is 'bt601' or\n"
      "'bt709', and yuv_range 'limited' or 'full'. Before step 1, any image is turned clockwise\n"
      "by `rotation`, a multiple of 90 degrees, and then `mirror` swaps left and right.");
  module.def(
      "timm_preprocess", TimmPreprocess, "image"_a, "size"_a, "crop_pct"_a, nb::kw_only(),
      input_order, "layout"_a = "nchw", "dtype"_a = "float32", "scale"_a = defaults.scale,
      "zero_point"_a = 0, input_format, yuv_matrix, yuv_range, rotation, mirror, OutArgument(),
      ThreadsArgument(),
      "timm's evaluation transform, exactly: bicubic, with ImageNet's mean and deviation.\n\n"
      "size and crop_pct are in a model's config.json: 224 and 0.95 for resnet18.a1_in1k.\n"
      "size may be its input_size as it stands, such as [3, 224, 224]. As in timm, one that is "
      "not\n"
      "square is resized with 'bilinear'. The keywords are as in preprocess().");
  module.def("preprocess_placement", Placement, "image_size"_a, "size"_a, nb::kw_only(), fit,
             resize, rotation,
             "Where preprocess() puts an image of (height, width) on its output, once upright.\n\n"
             "Returns (top, left, height, width). The offsets are negative where it is cropped.");
}

}  // namespace
}  // namespace quern::python

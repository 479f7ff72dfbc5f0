#include "quern/preprocess.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

#include <cstring>

#include "python/src/support/binding.h"
#include "python/src/support/images.h"

namespace quern::python {
namespace {

// Keeps the last operator, so that frames of one size share their weights. The GIL guards it.
template <typename Options, typename Op>
std::shared_ptr<Op> Reuse(quern_status (*create)(const Options*, Op**), void (*destroy)(Op*),
                          const Options& options) {
  static unsigned char last_options[sizeof options];
  static std::shared_ptr<Op> last;
  unsigned char bytes[sizeof options];
  std::memcpy(bytes, &options, sizeof bytes);
  if (std::memcmp(bytes, last_options, sizeof bytes) != 0) {
    last = Create(create, destroy, &options);
    std::memcpy(last_options, bytes, sizeof bytes);
  }
  return last;
}

Array Photo(const ArrayLike& image) {
  Array x = InputImage(image, {quern_type_u8});
  if (x.size() == 0) {
    RefuseValue("image", "at least 1 by 1", "of shape " + Describe(x.shape()));
  }
  return x;
}

template <typename Options>
void SetResize(Options& options, const IntOrInts& size, const std::string& interpolation,
               const std::string& pass_order) {
  const Shape sides = Counts(size, "size", 2, 1);
  options.output_height = sides[0];
  options.output_width = sides[1];
  options.interpolation = Choice<quern_interpolation>(
      interpolation, "interpolation",
      {{"bilinear", quern_interpolation_bilinear}, {"bicubic", quern_interpolation_bicubic}});
  options.pass_order =
      Choice<quern_pass_order>(pass_order, "pass_order",
                               {{"auto", quern_pass_order_auto},
                                {"horizontal_first", quern_pass_order_horizontal_first},
                                {"vertical_first", quern_pass_order_vertical_first}});
}

Result Resize(const ArrayLike& image, const IntOrInts& size, const std::string& interpolation,
              const std::string& pass_order, const Out& out, Threads threads) {
  const Array x = Photo(image);
  quern_resize_options options = quern_default_resize_options();
  SetResize(options, size, interpolation, pass_order);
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

Order OrderOf(const std::string& word, const char* name) {
  return Choice<Order>(word, name,
                       {{"rgb", {quern_channel_order_rgb, 3}},
                        {"bgr", {quern_channel_order_bgr, 3}},
                        {"rgba", {quern_channel_order_rgba, 4}},
                        {"bgra", {quern_channel_order_bgra, 4}},
                        {"grey", {quern_channel_order_grey, 1}}});
}

quern_channel_order InputOrder(const Array& x, const std::optional<std::string>& word) {
  const size_t channels = ChannelsOf(x);
  const std::string name = word.value_or(channels == 1 ? "grey" : channels == 4 ? "rgba" : "rgb");
  const Order order = OrderOf(name, "input_order");
  if (order.channels != channels) {
    RefuseValue("image",
                word ? "of " + std::to_string(order.channels) + " channels for '" + name + "'"
                     : "of 1, 3 or 4 channels",
                "of shape " + Describe(x.shape()));
  }
  return order.value;
}

void SetFit(quern_preprocess_options& options, const std::string& fit, const IntOrInts& resize) {
  options.fit = Choice<quern_fit>(fit, "fit",
                                  {{"crop", quern_fit_crop},
                                   {"letterbox", quern_fit_letterbox},
                                   {"stretch", quern_fit_stretch}});
  if (!resize.is_none()) {
    const Shape sides = Counts(resize, "resize", 2, 1);
    options.resize_height = sides[0];
    options.resize_width = sides[1];
  }
}

Result Apply(quern_preprocess_options options, size_t channels, const ArrayLike& image,
             const std::optional<std::string>& input_order, const std::string& layout,
             const Out& out, Threads threads) {
  const Array x = Photo(image);
  options.input_order = InputOrder(x, input_order);
  options.layout = Choice<quern_image_layout>(
      layout, "layout", {{"nhwc", quern_image_layout_nhwc}, {"nchw", quern_image_layout_nchw}});
  options.expected_height = x.shape(0);
  options.expected_width = x.shape(1);
  const auto op = Reuse(quern_create_preprocess, quern_delete_preprocess, options);
  const bool planar = options.layout == quern_image_layout_nchw;
  const Output y(out, options.type,
                 planar ? Shape{channels, options.output_height, options.output_width}
                        : Shape{options.output_height, options.output_width, channels},
                 {&x}, planar ? Layout::kContiguous : Layout::kRows);
  Run(threads,
      Ask(quern_get_preprocess_workspace_size, op.get(), x.shape(0), x.shape(1), threads.count),
      quern_run_preprocess, op.get(), x.shape(0), x.shape(1), x.data<uint8_t>(), x.stride(0),
      y.data(), y.stride(planar ? 1 : 0));
  return y.Finish();
}

Result Preprocess(const ArrayLike& image, const IntOrInts& size, const std::string& fit,
                  const IntOrInts& resize, const std::string& interpolation,
                  const std::string& pass_order, const IntOrInts& fill,
                  const std::optional<std::string>& input_order, const std::string& output_order,
                  float divisor, const ArrayLike& mean, const ArrayLike& deviation,
                  const std::string& layout, const DTypeLike& dtype, float scale,
                  int64_t zero_point, const Out& out, Threads threads) {
  quern_preprocess_options options = quern_default_preprocess_options();
  SetResize(options, size, interpolation, pass_order);
  SetFit(options, fit, resize);
  const Order order = OrderOf(output_order, "output_order");
  options.output_order = order.value;
  options.type =
      TypeArgument(dtype, "dtype",
                   {quern_type_f32, quern_type_f16, quern_type_bf16, quern_type_u8, quern_type_i8});
  options.divisor = divisor;
  options.scale = scale;
  const int64_t lowest = options.type == quern_type_i8 ? INT8_MIN : 0;
  Count(zero_point, "zero_point", lowest, lowest + UINT8_MAX);
  options.zero_point = static_cast<int32_t>(zero_point);
  const Shape fills = Counts(fill, "fill", order.channels);
  const std::vector<float> means = PerChannel(mean, "mean", order.channels);
  const std::vector<float> deviations = PerChannel(deviation, "deviation", order.channels);
  for (size_t c = 0; c < order.channels; c++) {
    options.fill[c] = Count(static_cast<int64_t>(fills[c]), "fill", 0, UINT8_MAX);
    options.mean[c] = means[c];
    options.deviation[c] = deviations[c];
  }
  return Apply(options, order.channels, image, input_order, layout, out, threads);
}

Result TimmPreprocess(const ArrayLike& image, int64_t size, double crop_pct,
                      const std::optional<std::string>& input_order, const std::string& layout,
                      const Out& out, Threads threads) {
  const quern_preprocess_options options =
      quern_timm_preprocess_options(Count(size, "size", 1, QUERN_MAX_IMAGE_SIDE), crop_pct);
  if (options.resize_height > QUERN_MAX_IMAGE_SIDE) {
    RefuseValue("size/crop_pct", "from 1 to " + std::to_string(QUERN_MAX_IMAGE_SIDE),
                std::to_string(size) + "/" + std::to_string(crop_pct));
  }
  return Apply(options, 3, image, input_order, layout, out, threads);
}

std::tuple<ptrdiff_t, ptrdiff_t, size_t, size_t> Placement(const IntOrInts& image_size,
                                                           const IntOrInts& size,
                                                           const std::string& fit,
                                                           const IntOrInts& resize) {
  const Shape sides = Counts(image_size, "image_size", 2, 1);
  quern_preprocess_options options = quern_default_preprocess_options();
  SetResize(options, size, "bicubic", "auto");
  SetFit(options, fit, resize);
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
  const auto resize = "resize"_a.none() = nb::none();
  const auto input_order = "input_order"_a.none() = nb::none();
  module.def("resize", Resize, "image"_a, "size"_a, interpolation, nb::kw_only(), pass_order,
             OutArgument(), ThreadsArgument(),
             "Resizes a uint8 image, [H, W] or [H, W, 1 to 4], to size = (height, width).\n\n"
             "It has the bits of Pillow 13's antialiased 'bilinear' or 'bicubic' in modes L and\n"
             "RGB. A fourth channel is resized like the others. pass_order may force\n"
             "'horizontal_first', as in earlier Pillow, or 'vertical_first'.");
  module.def(
      "preprocess", Preprocess, "image"_a, "size"_a, nb::kw_only(), fit, resize, interpolation,
      pass_order, "fill"_a = 0, input_order, "output_order"_a = "rgb",
      "divisor"_a = defaults.divisor, "mean"_a = 0.0, "deviation"_a = 1.0, "layout"_a = "nhwc",
      "dtype"_a = "float32", "scale"_a = defaults.scale, "zero_point"_a = 0, OutArgument(),
      ThreadsArgument(),
      "From a uint8 photo to a model's input of size = (height, width), in one pass.\n\n"
      "1. As resize() does, fits the image to the box `resize`, by default `size`: 'crop' covers\n"
      "   it, 'letterbox' stays inside it, and 'stretch' takes its shape.\n"
      "2. Crops the centre, or pads with the pixel `fill`.\n"
      "3. Changes the order: 'rgb', 'bgr', 'rgba', 'bgra' or 'grey'. The input's default is\n"
      "   'grey', 'rgb' or 'rgba', by its channels.\n"
      "4. v = (pixel/divisor - mean)/deviation in float32, for each of the output's channels.\n"
      "5. Gives [H, W, C] for 'nhwc' or [C, H, W] for 'nchw', as float32, float16 or bfloat16, or\n"
      "   as round(v/scale) + zero_point in uint8 or int8.");
  module.def(
      "timm_preprocess", TimmPreprocess, "image"_a, "size"_a, "crop_pct"_a, nb::kw_only(),
      input_order, "layout"_a = "nchw", OutArgument(), ThreadsArgument(),
      "timm's evaluation transform, exactly: bicubic, with ImageNet's mean and deviation.\n\n"
      "size and crop_pct are in a model's config.json: 224 and 0.95 for resnet18.a1_in1k.");
  module.def("preprocess_placement", Placement, "image_size"_a, "size"_a, nb::kw_only(), fit,
             resize,
             "Where preprocess() puts an image of (height, width) on its output.\n\n"
             "Returns (top, left, height, width). The offsets are negative where it is cropped.");
}

}  // namespace
}  // namespace quern::python

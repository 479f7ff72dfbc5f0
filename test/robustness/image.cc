#include <algorithm>

#include "test/robustness/operators.h"

namespace quern::test {
namespace {

// A view that is interleaved or planar, with gaps and flips, before it is given a buffer.
class Layout {
 public:
  Layout(Trial& t, size_t height, size_t width, size_t channels, bool free_strides) {
    type_ = t.Choose(view_.type,
                     {quern_type_u8, quern_type_i8, quern_type_u16, quern_type_i16, quern_type_u32,
                      quern_type_i32, quern_type_f16, quern_type_bf16, quern_type_f32});
    std::vector<std::pair<size_t, ptrdiff_t*>> axes = {{channels, &view_.channel_stride},
                                                       {width, &view_.column_stride},
                                                       {height, &view_.row_stride}};
    if (t.Flag()) {
      std::rotate(axes.begin(), axes.begin() + 1, axes.end());
    }
    size_t nested = 1;
    size_t count = 1;
    for (const auto& [length, field] : axes) {
      const size_t quirk = t.Plain(0, 11);
      size_t stride = quirk == 11 && free_strides ? t.Size(0, 9) : nested;
      stride = std::min<size_t>(quirk == 10 ? Sum(stride, t.Size(0, 3)) : stride, PTRDIFF_MAX);
      const size_t reach = Product({length - 1, stride});
      *field = quirk == 9 ? -static_cast<ptrdiff_t>(stride) : static_cast<ptrdiff_t>(stride);
      origin_ += quirk == 9 ? reach : 0;
      count = Sum(count, reach);
      nested = Product({length, stride});
    }
    size_ = Product({height != 0 && width != 0 ? count : 0, SizeOf(type_)});
  }

  int type() const { return type_; }
  size_t size() const { return size_; }

  bool HasElementsOf(const Layout& other) const {
    return SizeOf(type_) == SizeOf(other.type_) && view_.row_stride == other.view_.row_stride &&
           view_.column_stride == other.view_.column_stride &&
           view_.channel_stride == other.view_.channel_stride;
  }

  quern_view In(void* buffer, size_t offset = 0) const {
    quern_view view = view_;
    const bool real = size_ != 0 && size_ <= QUERN_MAX_BUFFER_SIZE;
    view.data = real ? static_cast<uint8_t*>(buffer) + offset + origin_ * SizeOf(type_) : buffer;
    return view;
  }

 private:
  quern_view view_ = {};
  int type_;
  size_t origin_ = 0;
  size_t size_;
};

void Convert(Trial& t) {
  quern_convert_options options = quern_default_convert_options();
  options.channels = t.Size(1, 5);
  options.output_count = t.Size(1, 3);
  const size_t count = Product({options.channels, options.output_count});
  options.scales = t.Flag() ? t.Floats(count) : nullptr;
  options.offsets = t.Flag() ? t.Floats(count) : nullptr;
  std::vector<quern_rounding> roundings(QUERN_MAX_CONVERT_OUTPUTS);
  t.Choose(roundings[0], {quern_rounding_nearest_even, quern_rounding_truncate});
  options.roundings = t.Flag() ? roundings.data() : nullptr;
  const auto op = t.Make(quern_delete_convert, quern_create_convert, &options);

  const size_t height = t.Size(0, 8);
  const size_t width = t.Size(0, 200);
  const Layout from(t, height, width, options.channels, true);
  void* input_buffer = t.Input(from.size(), from.type());
  const quern_view input = from.In(input_buffer);
  // The outputs follow each other in one buffer.
  std::vector<std::pair<Layout, size_t>> placed;
  size_t size = 0;
  while (placed.size() < options.output_count) {
    const Layout to = t.Flag() ? from : Layout(t, height, width, options.channels, false);
    size = Sum(size, -size % SizeOf(to.type()));
    placed.emplace_back(to, size);
    size = Sum(size, to.size());
  }
  if (placed.size() == 1 && placed[0].first.HasElementsOf(from)) {
    t.MayBeOutput(input_buffer);
  }
  // Outputs that are too large only together are valid, and cannot be tried.
  const auto too_large = [](const auto& output) {
    return output.first.size() > QUERN_MAX_BUFFER_SIZE;
  };
  const bool refused = std::any_of(placed.begin(), placed.end(), too_large);
  t.Costs(refused ? 0 : size);
  t.Run(size, Trial::Workspace(quern_get_convert_workspace_size, op.get(), height, width),
        [&](const Call& call) {
          std::vector<quern_view> outputs;
          outputs.reserve(placed.size());
          for (const auto& [layout, offset] : placed) {
            outputs.push_back(layout.In(call.output, size > QUERN_MAX_BUFFER_SIZE ? 0 : offset));
          }
          return quern_run_convert(op.get(), height, width, &input, outputs.data(), call.workspace,
                                   call.workspace_size, call.threads);
        });
}

template <bool separable>
void Filter2d(Trial& t) {
  quern_filter2d_options options = quern_default_filter2d_options();
  const int type =
      t.Choose(options.type, {quern_type_u8, quern_type_u16, quern_type_u32, quern_type_f32});
  t.Choose(options.border, {quern_border_zero, quern_border_replicate, quern_border_reflect,
                            quern_border_reflect101});
  options.channels = t.Size(1, 4);
  // Now and then the mask is large enough for the FFT.
  const size_t longest = t.Plain(0, 3) == 0 ? 32 : 11;
  options.mask_height = t.Size(1, longest);
  options.mask_width = t.Size(1, longest);
  const size_t taps = Product({options.mask_height, options.mask_width});
  const float* first = t.Floats(separable ? options.mask_height : taps);
  const auto op = separable ? t.Make(quern_delete_filter2d, quern_create_separable_filter2d,
                                     &options, first, t.Floats(options.mask_width))
                            : t.Make(quern_delete_filter2d, quern_create_filter2d, &options, first);
  const size_t height = t.Size(0, 20);
  const size_t width = t.Size(0, 100);
  const size_t row = Product({width, options.channels});
  const size_t input_stride = row + t.Size(0, 3);
  const size_t output_stride = row + t.Size(0, 3);
  const void* input = t.Input(Span(height, input_stride, row, SizeOf(type)), type);
  t.Costs(Product({height, row, taps}));
  t.Run(Span(height, output_stride, row, SizeOf(type)),
        Trial::Workspace(quern_get_filter2d_workspace_size, op.get(), height, width),
        [&](const Call& call) {
          return quern_run_filter2d(op.get(), height, width, input, input_stride, call.output,
                                    output_stride, call.workspace, call.workspace_size,
                                    call.threads);
        });
}

// The fields that resize and preprocess share.
template <typename Options>
void DrawResize(Trial& t, Options& options) {
  options.output_height = t.Size(1, 40);
  options.output_width = t.Size(1, 90);
  t.Choose(options.interpolation,
           {quern_interpolation_bilinear, quern_interpolation_bicubic, quern_interpolation_lanczos,
            quern_interpolation_opencv_bilinear, quern_interpolation_opencv_nearest});
  t.Choose(options.pass_order, {quern_pass_order_auto, quern_pass_order_horizontal_first,
                                quern_pass_order_vertical_first});
  if (t.Flag()) {
    options.expected_height = t.Size(1, 70);
    options.expected_width = t.Size(1, 250);
  }
}

// An image of the expected size, or of another.
struct Photo {
  size_t height;
  size_t width;
  size_t stride;
  const uint8_t* pixels;

  template <typename Options>
  Photo(Trial& t, const Options& options, size_t channels) {
    const bool expected = options.expected_height != 0 && t.Flag();
    height = expected ? options.expected_height : t.Size(1, 70);
    width = expected ? options.expected_width : t.Size(1, 250);
    const size_t row = Product({width, channels});
    stride = row + t.Size(0, 3);
    pixels = static_cast<const uint8_t*>(t.Input(Span(height, stride, row, 1), quern_type_u8));
    t.Costs(Product({std::max(height, options.output_height), std::max(width, options.output_width),
                     5, std::max<size_t>(channels, 4)}));
  }
};

void Resize(Trial& t) {
  quern_resize_options options = quern_default_resize_options();
  options.channels = t.Size(1, 4);
  DrawResize(t, options);
  const auto op = t.Make(quern_delete_resize, quern_create_resize, &options);
  const Photo x(t, options, options.channels);
  const size_t row = options.output_width * options.channels;
  const size_t stride = row + t.Size(0, 3);
  t.Run(Span(options.output_height, stride, row, 1),
        Trial::Workspace(quern_get_resize_workspace_size, op.get(), x.height, x.width),
        [&](const Call& call) {
          return quern_run_resize(op.get(), x.height, x.width, x.pixels, x.stride,
                                  static_cast<uint8_t*>(call.output), stride, call.workspace,
                                  call.workspace_size, call.threads);
        });
}

// Returns the count of channels.
size_t DrawOrder(Trial& t, quern_channel_order& order) {
  const int value =
      t.Choose(order, {quern_channel_order_rgb, quern_channel_order_bgr, quern_channel_order_rgba,
                       quern_channel_order_bgra, quern_channel_order_grey});
  return value == quern_channel_order_grey ? 1 : value <= quern_channel_order_bgr ? 3 : 4;
}

// The planes that follow a frame's first.
void DrawChroma(Trial& t, int format, const Photo& x, quern_image_plane* planes) {
  const bool planar = format == quern_pixel_format_i420;
  const size_t row = Product({Sum(x.width, 1) / 2, planar ? 1U : 2U});
  for (size_t p = 0; format != quern_pixel_format_interleaved && p < (planar ? 2 : 1); p++) {
    const size_t stride = row + t.Size(0, 3);
    const void* data = t.Input(Span(Sum(x.height, 1) / 2, stride, row, 1), quern_type_u8);
    planes[p] = {static_cast<const uint8_t*>(data), stride};
  }
}

template <bool camera>
void Preprocess(Trial& t) {
  quern_preprocess_options options = quern_default_preprocess_options();
  DrawResize(t, options);
  options.resize_height = t.Flag() ? t.Size(1, 60) : 0;
  options.resize_width = t.Flag() ? t.Size(1, 120) : 0;
  t.Choose(options.fit,
           {quern_fit_crop, quern_fit_letterbox, quern_fit_stretch, quern_fit_letterbox_mean});
  const size_t input_channels = DrawOrder(t, options.input_order);
  const size_t channels = DrawOrder(t, options.output_order);
  const bool planar =
      t.Choose(options.layout, {quern_image_layout_nhwc, quern_image_layout_nchw}) != 0;
  const int type = t.Choose(options.type, {quern_type_f32, quern_type_f16, quern_type_bf16,
                                           quern_type_u8, quern_type_i8});
  if (t.Flag()) {
    options.divisor = t.Real(1, 255);
    options.mean[0] = t.Real(0, 1);
    options.deviation[0] = t.Real(0.1f, 1);
    options.scale = t.Real(0.001f, 1);
    options.zero_point = static_cast<int32_t>(t.Size(0, 127));
    options.fill[0] = static_cast<uint8_t>(t.Plain(0, 255));
  }
  int format = quern_pixel_format_interleaved;
  if (camera) {
    format =
        t.Choose(options.input_format, {quern_pixel_format_interleaved, quern_pixel_format_nv12,
                                        quern_pixel_format_nv21, quern_pixel_format_i420});
    t.Choose(options.yuv_matrix, {quern_yuv_matrix_bt601, quern_yuv_matrix_bt709});
    t.Choose(options.yuv_range, {quern_yuv_range_limited, quern_yuv_range_full});
    t.Choose(options.rotation,
             {quern_rotation_0, quern_rotation_90, quern_rotation_180, quern_rotation_270});
    options.mirror = t.Flag();
  }
  const auto op = t.Make(quern_delete_preprocess, quern_create_preprocess, &options);
  const Photo x(t, options, format == quern_pixel_format_interleaved ? input_channels : 1);
  quern_image_plane planes[3] = {{x.pixels, x.stride}};
  DrawChroma(t, format, x, planes + 1);
  const size_t rows = options.output_height * (planar ? channels : 1);
  const size_t row = options.output_width * (planar ? 1 : channels);
  const size_t stride = row + t.Size(0, 3);
  t.Run(Span(rows, stride, row, SizeOf(type)),
        Trial::Workspace(quern_get_preprocess_workspace_size, op.get(), x.height, x.width),
        [&](const Call& call) {
          return camera ? quern_run_preprocess_planes(op.get(), x.height, x.width, planes,
                                                      call.output, stride, call.workspace,
                                                      call.workspace_size, call.threads)
                        : quern_run_preprocess(op.get(), x.height, x.width, x.pixels, x.stride,
                                               call.output, stride, call.workspace,
                                               call.workspace_size, call.threads);
        });
}

}  // namespace

std::vector<NamedOperator> ImageOperators() {
  return {{"convert", Convert, true},
          {"filter2d", Filter2d<false>},
          {"separable_filter2d", Filter2d<true>},
          {"resize", Resize},
          {"preprocess", Preprocess<false>},
          {"preprocess_planes", Preprocess<true>}};
}

}  // namespace quern::test

// Arguments that the trials of f32 and int8 layers share.
#ifndef QUERN_TEST_ROBUSTNESS_LAYERS_H
#define QUERN_TEST_ROBUSTNESS_LAYERS_H

#include <type_traits>

#include "test/robustness/trial.h"

namespace quern::test {

// T is float or int8_t.
template <typename T>
const T* DrawValues(Trial& t, size_t count) {
  const quern_type type = std::is_same_v<T, float> ? quern_type_f32 : quern_type_i8;
  return static_cast<const T*>(t.Input(Product({count, sizeof(T)}), type));
}

// An activation, its parameters and the clamp.
template <typename Options>
void DrawActivation(Trial& t, Options& options, size_t channels) {
  constexpr quern_activation kPrelu = quern_activation_prelu;
#define ACTIVATION(name) quern_activation_##name,
  t.Choose(options.activation, {QUERN_FOR_EACH_ACTIVATION(ACTIVATION) quern_activation_none});
#undef ACTIVATION
  if (t.Plain(0, 9) == 0 || std::memcmp(&options.activation, &kPrelu, sizeof kPrelu) == 0) {
    options.activation_parameter_count = t.Flag() ? channels : t.Size(0, 2);
    options.activation_parameters = t.Floats(options.activation_parameter_count);
  }
  if (t.Flag()) {
    options.output_min = t.Real(-2, 0);
    options.output_max = t.Real(0, 6);
  }
}

// The fields that a convolution and a pooling share.
template <typename Options>
void DrawWindow(Trial& t, Options& options, bool suits_winograd) {
  const auto draw = [&](size_t high, size_t plain) {
    return suits_winograd ? plain : t.Size(1, high);
  };
  options.kernel_height = draw(5, 3);
  options.kernel_width = draw(5, 3);
  options.stride_height = draw(3, 1);
  options.stride_width = draw(3, 1);
  options.dilation_height = draw(2, 1);
  options.dilation_width = draw(2, 1);
  options.padding_top = t.Size(0, 3);
  options.padding_left = t.Size(0, 3);
  options.padding_bottom = t.Size(0, 3);
  options.padding_right = t.Size(0, 3);
}

// A convolution's groups and channels.
template <typename Options>
void DrawChannels(Trial& t, Options& options) {
  const bool depthwise = t.Plain(0, 3) == 0;
  options.groups = depthwise ? t.Size(1, 70) : t.Among({1, 1, 2, 3});
  options.input_channels = options.groups * (depthwise ? 1 : t.Size(1, 20));
  options.output_channels = options.groups * (depthwise ? 1 : t.Size(1, 70));
}

template <typename Options>
void DrawExpectedSize(Trial& t, Options& options) {
  if (t.Flag()) {
    options.expected_batch = t.Size(0, 2);
    options.expected_height = t.Size(0, 60);
    options.expected_width = t.Size(0, 60);
  }
}

template <typename Options>
size_t WeightCount(const Options& options) {
  const size_t depth = options.groups == 0 ? 0 : options.input_channels / options.groups;
  return Product({options.output_channels, depth, options.kernel_height, options.kernel_width});
}

inline quern_quantization DrawQuantization(Trial& t) {
  return {t.Real(0.01f, 0.1f), static_cast<int32_t>(t.Size(0, 255) - 128)};
}

template <typename Options>
void DrawInt8Clamp(Trial& t, Options& options) {
  if (t.Flag()) {
    options.output_min = static_cast<int32_t>(t.Size(0, 128) - 128);
    options.output_max = static_cast<int32_t>(t.Size(0, 127));
  }
}

// An int8 layer's output, clamp and rounding.
template <typename Options>
void DrawInt8Output(Trial& t, Options& options) {
  options.output = DrawQuantization(t);
  t.Choose(options.rounding, {quern_int8_rounding_float, quern_int8_rounding_fixed});
  DrawInt8Clamp(t, options);
}

// An option's pixel stride, which is 0 half of the time.
inline size_t DrawPixelStride(Trial& t, size_t channels) {
  return t.Flag() ? channels + t.Size(0, 9) : 0;
}

// The elements from a tensor's first to its last.
inline size_t SpanOfPixels(size_t pixels, size_t channels, size_t stride) {
  return Span(pixels, stride != 0 ? stride : channels, channels, 1);
}

template <typename T>
struct Images {
  size_t batch;
  size_t height;
  size_t width;
  const T* data;

  Images(Trial& t, size_t channels, size_t stride = 0)
      : batch(t.Size(1, 2)),
        height(t.Size(1, 16)),
        width(t.Size(1, 24)),
        data(DrawValues<T>(t, SpanOfPixels(Product({batch, height, width}), channels, stride))) {}

  template <typename Query, typename Op>
  size_t OutputPixels(Query query, const Op* op) const {
    size_t rows = 0;
    size_t columns = 0;
    query(op, height, width, &rows, &columns);
    return Product({batch, rows, columns});
  }
};

}  // namespace quern::test

#endif

#include <algorithm>

#include "test/robustness/layers.h"
#include "test/robustness/operators.h"
#include "test/robustness/rules.h"

namespace quern::test {
namespace {

constexpr size_t kFloat = sizeof(float);

template <typename Options>
void DrawEpilogue(Trial& t, Options& options) {
  DrawActivation(t, options, options.output_channels);
  options.residual_last = t.Flag();
}

const float* DrawResidual(Trial& t, size_t count) {
  const float* residual = t.Flag() ? t.Floats(count) : nullptr;
  t.MayBeOutput(residual);
  return residual;
}

template <typename Options>
void DrawConvolutionStrides(Trial& t, Options& options) {
  options.input_pixel_stride = DrawPixelStride(t, options.input_channels);
  options.output_pixel_stride = DrawPixelStride(t, options.output_channels);
  options.residual_pixel_stride =
      t.Flag() ? options.output_pixel_stride : DrawPixelStride(t, options.output_channels);
}

struct ConvolutionOutput {
  size_t size;
  const float* residual;

  template <typename Options>
  ConvolutionOutput(Trial& t, const Options& o, size_t pixels) {
    const size_t count = SpanOfPixels(pixels, o.output_channels, o.output_pixel_stride);
    const size_t added = SpanOfPixels(pixels, o.output_channels, o.residual_pixel_stride);
    size = Product({count, kFloat});
    residual = added == count ? DrawResidual(t, count) : t.Floats(added);
  }
};

// A convolution of images, from its strides on.
template <typename Options, typename Create, typename Op, typename GetOutputSize,
          typename GetWorkspaceSize, typename Run>
void TryConvolution(Trial& t, Options options, Create create, void (*destroy)(Op*),
                    GetOutputSize get_output_size, GetWorkspaceSize get_workspace_size, Run run) {
  DrawConvolutionStrides(t, options);
  const size_t weight_count = WeightCount(options);
  const float* weights = t.Floats(weight_count);
  const float* bias = t.Flag() ? t.Floats(options.output_channels) : nullptr;
  const auto op = t.Make(destroy, create, &options, weights, bias);

  const Images<float> x(t, options.input_channels, options.input_pixel_stride);
  const size_t pixels = x.OutputPixels(get_output_size, op.get());
  const ConvolutionOutput y(t, options, pixels);
  t.Costs(Product({pixels, weight_count}));
  t.Run(y.size, Trial::Workspace(get_workspace_size, op.get(), x.batch, x.height, x.width),
        [&](const Call& call) {
          return run(op.get(), x.batch, x.height, x.width, x.data, y.residual, call.floats(),
                     call.workspace, call.workspace_size, call.threads);
        });
}

void Conv2d(Trial& t) {
  quern_conv2d_options options = quern_default_conv2d_options();
  DrawChannels(t, options);
  const bool winograd = t.Flag();
  DrawWindow(t, options, winograd);
  DrawEpilogue(t, options);
  if (winograd) {
    t.Choose(options.algorithm,
             {quern_conv2d_algorithm_auto, quern_conv2d_algorithm_direct,
              quern_conv2d_algorithm_winograd23, quern_conv2d_algorithm_winograd43,
              quern_conv2d_algorithm_winograd63});
  }
  DrawExpectedSize(t, options);
  TryConvolution(t, options, quern_create_conv2d, quern_delete_conv2d, quern_get_conv2d_output_size,
                 quern_get_conv2d_workspace_size, quern_run_conv2d);
}

void Conv2dChain(Trial& t) {
  std::vector<std::shared_ptr<quern_conv2d>> owners;
  std::vector<const quern_conv2d*> layers;
  std::vector<quern_conv2d_options> all(t.Plain(1, 3), quern_default_conv2d_options());
  size_t channels = t.Plain(1, 9);
  for (quern_conv2d_options& options : all) {
    options.input_channels = channels;
    options.groups = t.Flag() ? channels : 1;
    options.output_channels = channels = options.groups == 1 ? t.Plain(1, 12) : channels;
    DrawWindow(t, options, t.Flag());
  }
  all.front().input_pixel_stride = DrawPixelStride(t, all.front().input_channels);
  all.back().residual_pixel_stride = all.back().output_pixel_stride = DrawPixelStride(t, channels);
  for (size_t i = 0; i < all.size(); i++) {
    const float* weights = t.Floats(WeightCount(all[i]));
    owners.push_back(t.Make(quern_delete_conv2d, quern_create_conv2d, &all[i], weights, nullptr));
    layers.push_back(owners.back().get());
  }

  const Images<float> x(t, all.front().input_channels, all.front().input_pixel_stride);
  size_t height = x.height, width = x.width;
  for (size_t i = 0; i < all.size(); i++) {
    if (quern_get_conv2d_output_size(layers[i], height, width, &height, &width) !=
        quern_status_success) {
      height = width = 0;
    }
    t.Costs(Product({x.batch, height, width, WeightCount(all[i])}));
  }
  const ConvolutionOutput y(t, all.back(), Product({x.batch, height, width}));
  t.Run(y.size,
        Trial::Workspace(quern_get_conv2d_chain_workspace_size, layers.data(), layers.size(),
                         x.batch, x.height, x.width),
        [&](const Call& call) {
          return quern_run_conv2d_chain(layers.data(), layers.size(), x.batch, x.height, x.width,
                                        x.data, y.residual, call.floats(), call.workspace,
                                        call.workspace_size, call.threads);
        });
}

void ConvTranspose2d(Trial& t) {
  auto options = quern_default_conv_transpose2d_options();
  DrawChannels(t, options);
  DrawWindow(t, options, false);
  DrawEpilogue(t, options);
  options.output_padding_height = options.stride_height > 1 ? t.Size(0, 1) : 0;
  options.output_padding_width = options.stride_width > 1 ? t.Size(0, 1) : 0;
  TryConvolution(t, options, quern_create_conv_transpose2d, quern_delete_conv_transpose2d,
                 quern_get_conv_transpose2d_output_size, quern_get_conv_transpose2d_workspace_size,
                 quern_run_conv_transpose2d);
}

void Conv1d(Trial& t) {
  quern_conv1d_options options = quern_default_conv1d_options();
  DrawChannels(t, options);
  options.kernel_size = t.Size(1, 12);
  options.stride = t.Size(1, 4);
  options.dilation = t.Size(1, 3);
  options.padding_before = t.Size(0, 9);
  options.padding_after = t.Size(0, 9);
  DrawEpilogue(t, options);
  DrawConvolutionStrides(t, options);
  const size_t depth = options.groups == 0 ? 0 : options.input_channels / options.groups;
  const size_t weight_count = Product({options.output_channels, depth, options.kernel_size});
  const float* weights = t.Floats(weight_count);
  const float* bias = t.Flag() ? t.Floats(options.output_channels) : nullptr;
  const auto op = t.Make(quern_delete_conv1d, quern_create_conv1d, &options, weights, bias);

  const size_t batch = t.Size(1, 2), length = t.Size(1, 90);
  const float* input = t.Floats(
      SpanOfPixels(Product({batch, length}), options.input_channels, options.input_pixel_stride));
  const size_t pixels =
      Product({batch, Trial::Ask(quern_get_conv1d_output_length, op.get(), length)});
  const ConvolutionOutput y(t, options, pixels);
  t.Costs(Product({pixels, weight_count}));
  t.Run(y.size, Trial::Workspace(quern_get_conv1d_workspace_size, op.get(), batch, length),
        [&](const Call& call) {
          return quern_run_conv1d(op.get(), batch, length, input, y.residual, call.floats(),
                                  call.workspace, call.workspace_size, call.threads);
        });
}

template <typename Options>
void DrawPixelStrides(Trial& t, Options& options) {
  options.input_pixel_stride = DrawPixelStride(t, options.channels);
  options.output_pixel_stride = DrawPixelStride(t, options.channels);
}

template <typename Options, typename Create, typename Op, typename GetOutputSize, typename Run>
void TryPooling(Trial& t, Options options, Create create, void (*destroy)(Op*),
                GetOutputSize get_output_size, Run run) {
  options.ceil_mode = t.Flag();
  options.channels = t.Size(1, 70);
  DrawWindow(t, options, false);
  DrawPixelStrides(t, options);
  const auto op = t.Make(destroy, create, &options);
  const Images<float> x(t, options.channels, options.input_pixel_stride);
  const size_t pixels = x.OutputPixels(get_output_size, op.get());
  t.Costs(Product({pixels, options.channels, std::min(x.height, options.kernel_height),
                   std::min(x.width, options.kernel_width)}));
  const size_t count = SpanOfPixels(pixels, options.channels, options.output_pixel_stride);
  t.Run(Product({count, kFloat}), nullptr, [&](const Call& call) {
    return run(op.get(), x.batch, x.height, x.width, x.data, call.floats(), call.threads);
  });
}

void MaxPool2d(Trial& t) {
  TryPooling(t, quern_default_max_pool2d_options(), quern_create_max_pool2d,
             quern_delete_max_pool2d, quern_get_max_pool2d_output_size, quern_run_max_pool2d);
}

void AveragePool2d(Trial& t) {
  quern_average_pool2d_options options = quern_default_average_pool2d_options();
  options.count_padding = t.Flag();
  TryPooling(t, options, quern_create_average_pool2d, quern_delete_average_pool2d,
             quern_get_average_pool2d_output_size, quern_run_average_pool2d);
}

void GlobalAveragePool2d(Trial& t) {
  auto options = quern_default_global_average_pool2d_options();
  options.channels = t.Size(1, 140);
  DrawPixelStrides(t, options);
  const auto op =
      t.Make(quern_delete_global_average_pool2d, quern_create_global_average_pool2d, &options);
  const Images<float> x(t, options.channels, options.input_pixel_stride);
  const size_t count = SpanOfPixels(x.batch, options.channels, options.output_pixel_stride);
  t.Run(Product({count, kFloat}), nullptr, [&](const Call& call) {
    return quern_run_global_average_pool2d(op.get(), x.batch, x.height, x.width, x.data,
                                           call.floats(), call.threads);
  });
}

void FullyConnected(Trial& t) {
  quern_fully_connected_options options = quern_default_fully_connected_options();
  options.input_channels = t.Size(1, 100);
  options.output_channels = t.Size(1, 140);
  DrawEpilogue(t, options);
  // The create takes the type by value, so it is always one that C++ can hold.
  const auto type = static_cast<quern_type>(
      t.Plain(0, 11) == 0 ? t.Plain(0, 15) : t.Plain(quern_type_f16, quern_type_f32));
  const size_t size = Product({options.input_channels, options.output_channels, SizeOf(type)});
  const void* weights = t.Input(size, type);
  const float* bias = t.Flag() ? t.Floats(options.output_channels) : nullptr;
  const auto op = type == quern_type_f32 && t.Flag()
                      ? t.Make(quern_delete_fully_connected, quern_create_fully_connected, &options,
                               static_cast<const float*>(weights), bias)
                      : t.Make(quern_delete_fully_connected, quern_create_typed_fully_connected,
                               &options, type, weights, bias);
  Bytes copy(size);
  Require(quern_get_fully_connected_weights(op.get(), copy.data()) == quern_status_success &&
              std::memcmp(copy.data(), weights, size) == 0,
          "a layer gives back the weights that it was given");

  const size_t batch = t.Size(0, 20);
  const size_t count = Product({batch, options.output_channels});
  const float* input = t.Floats(Product({batch, options.input_channels}));
  const float* residual = DrawResidual(t, count);
  t.Costs(Product({count, options.input_channels}));
  t.Run(Product({count, kFloat}), nullptr, [&](const Call& call) {
    return quern_run_fully_connected(op.get(), batch, input, residual, call.floats(), call.threads);
  });
}

// A matrix of quantised weights. One of no format, or of partial blocks, has bytes all the same.
struct BlockMatrix {
  quern_weight_format format;
  size_t inputs, outputs, size;

  // Calls take the format by value, so it is always one that C++ can hold.
  explicit BlockMatrix(Trial& t)
      : format(
            static_cast<quern_weight_format>(t.Plain(0, 11) == 0 ? t.Plain(0, 7) : t.Plain(1, 5))) {
    size_t depth = 1, block_size = 1;
    quern_get_weight_block(format, &depth, &block_size);
    inputs = t.Plain(0, 19) == 0 ? t.Size(1, 300) : Product({t.Size(1, 100 / depth + 2), depth});
    outputs = t.Size(1, 70);
    size = Product({outputs, inputs / depth, block_size});
  }
};

void QuantizedFullyConnected(Trial& t) {
  const BlockMatrix w(t);
  auto options = quern_default_quantized_fully_connected_options();
  options.format = w.format;
  options.input_channels = w.inputs;
  options.output_channels = w.outputs;
  DrawEpilogue(t, options);
  auto* blocks = static_cast<uint8_t*>(t.Input(w.size, quern_type_u8));
  auto* scales = static_cast<float*>(t.Input(Product({w.outputs, kFloat}), quern_type_f32));
  // Most trials get past the check of the scales.
  if (t.Plain(0, 7) != 0 && std::max(w.size, Product({w.outputs, kFloat})) < 1 << 20) {
    for (size_t i = 1; i < w.size; i += 2) {
      blocks[i] &= 0xBF;
    }
    std::transform(scales, scales + w.outputs, scales, [](float x) { return std::abs(x); });
  }
  if (t.Flag()) {
    const float* floats = t.Floats(Product({w.outputs, w.inputs}));
    quern_quantize_weights(w.format, w.outputs, w.inputs, floats, blocks, scales);
  }
  const float* bias = t.Flag() ? t.Floats(w.outputs) : nullptr;
  const auto op = t.Make(quern_delete_quantized_fully_connected,
                         quern_create_quantized_fully_connected, &options, blocks, scales, bias);
  Bytes copy(w.size);
  std::vector<float> scales_copy(w.outputs);
  Require(quern_get_quantized_fully_connected_weights(op.get(), copy.data(), scales_copy.data()) ==
                  quern_status_success &&
              std::memcmp(copy.data(), blocks, w.size) == 0,
          "a layer gives back the blocks that it was given");

  const size_t batch = t.Size(0, 20);
  const size_t count = Product({batch, w.outputs});
  const float* input = t.Floats(Product({batch, w.inputs}));
  const float* residual = DrawResidual(t, count);
  t.Costs(Product({count, w.inputs}));
  t.Run(Product({count, kFloat}),
        Trial::Workspace(quern_get_quantized_fully_connected_workspace_size, op.get(), batch),
        [&](const Call& call) {
          return quern_run_quantized_fully_connected(op.get(), batch, input, residual,
                                                     call.floats(), call.workspace,
                                                     call.workspace_size, call.threads);
        });
}

struct Matrix {
  size_t stride;
  size_t size;

  Matrix(Trial& t, size_t rows, size_t columns, bool transposed) {
    if (transposed) {
      std::swap(rows, columns);
    }
    stride = columns + t.Size(0, 3);
    size = Span(rows, stride, columns, kFloat);
  }
};

void Gemm(Trial& t) {
  quern_gemm_options options = quern_default_gemm_options();
  options.transpose_a = t.Flag();
  options.transpose_b = t.Flag();
  options.accumulate = t.Flag();
  const auto op = t.Make(quern_delete_gemm, quern_create_gemm, &options);
  const size_t m = t.Size(0, 30);
  const size_t n = t.Size(0, 140);
  const size_t k = t.Size(0, 80);
  const Matrix a(t, m, k, options.transpose_a);
  const Matrix b(t, k, n, options.transpose_b);
  const Matrix c(t, m, n, false);
  const auto* a_data = static_cast<const float*>(t.Input(a.size, quern_type_f32));
  const auto* b_data = static_cast<const float*>(t.Input(b.size, quern_type_f32));
  t.Costs(Product({m, n, k}));
  t.Run(c.size, Trial::Workspace(quern_get_gemm_workspace_size, op.get(), m, n, k),
        [&](const Call& call) {
          return quern_run_gemm(op.get(), m, n, k, a_data, a.stride, b_data, b.stride,
                                call.floats(), c.stride, call.workspace, call.workspace_size,
                                call.threads);
        });
}

void BatchedGemm(Trial& t) {
  quern_gemm_options options = quern_default_gemm_options();
  options.transpose_a = t.Flag();
  options.transpose_b = t.Flag();
  const auto op = t.Make(quern_delete_gemm, quern_create_gemm, &options);
  const size_t batch = t.Size(0, 5), m = t.Size(0, 30), n = t.Size(0, 70), k = t.Size(0, 40);
  const Matrix a(t, m, k, options.transpose_a);
  const Matrix b(t, k, n, options.transpose_b);
  const Matrix c(t, m, n, false);
  const size_t a_step = t.Size(0, 900), b_step = t.Size(0, 3);
  const size_t c_step = c.size / kFloat + t.Size(0, 3);
  const auto size = [&](const Matrix& matrix, size_t step) {
    return Span(batch, step, matrix.size / kFloat, kFloat);
  };
  const auto* a_data = static_cast<const float*>(t.Input(size(a, a_step), quern_type_f32));
  const auto* b_data = static_cast<const float*>(t.Input(size(b, b_step), quern_type_f32));
  t.Costs(Product({batch, m, n, Sum(k, 1)}));
  t.Run(size(c, c_step), Trial::Workspace(quern_get_gemm_workspace_size, op.get(), m, n, k),
        [&](const Call& call) {
          return quern_run_gemm_batch(op.get(), batch, m, n, k, a_data, a_step, a.stride, b_data,
                                      b_step, b.stride, call.floats(), c_step, c.stride,
                                      call.workspace, call.workspace_size, call.threads);
        });
}

// A tensor of attention, with gaps. An input may repeat along the batch.
struct Heads {
  quern_attention_strides strides;
  size_t size;

  Heads(Trial& t, size_t batch, size_t heads, size_t rows, size_t length, size_t element_size) {
    strides.row = Sum(length, t.Size(0, 1));
    const size_t head = Span(rows, strides.row, length, 1);
    strides.head = Sum(head, t.Plain(0, 1));
    const size_t item = Span(heads, strides.head, head, 1);
    strides.batch = t.Plain(0, 15) == 0 ? 0 : item;
    size = Span(batch, strides.batch, item, element_size);
  }
};

void Attention(Trial& t) {
  quern_attention_options o = quern_default_attention_options();
  o.key_heads = t.Size(1, 2);
  o.heads = o.key_heads * t.Size(1, 3);
  o.depth = t.Size(1, 40);
  o.value_depth = t.Size(1, 40);
  const int type = t.Choose(o.key_value_type, {quern_type_f32, quern_type_f16});
  const int mask = t.Choose(o.mask, {quern_attention_mask_none, quern_attention_mask_boolean,
                                     quern_attention_mask_additive});
  o.scale = t.Real(-1, 1);
  o.causal = t.Flag();
  const auto op = t.Make(quern_delete_attention, quern_create_attention, &o);

  const size_t key_heads = o.key_heads != 0 ? o.key_heads : o.heads;
  const size_t value_depth = o.value_depth != 0 ? o.value_depth : o.depth;
  const int mask_type = mask == quern_attention_mask_boolean ? quern_type_u8 : quern_type_f32;
  const size_t batch = t.Size(0, 2), queries = t.Size(0, 9), keys = t.Size(0, 140);
  const Heads q(t, batch, o.heads, queries, o.depth, kFloat);
  const Heads k(t, batch, key_heads, keys, o.depth, SizeOf(type));
  const Heads v(t, batch, key_heads, keys, value_depth, SizeOf(type));
  const Heads m(t, batch, o.heads, queries, keys, SizeOf(mask_type));
  const Heads y(t, batch, o.heads, queries, value_depth, kFloat);
  const auto* q_data = static_cast<const float*>(t.Input(q.size, quern_type_f32));
  const void* k_data = t.Input(k.size, type);
  const void* v_data = t.Input(v.size, type);
  const void* m_data = mask != quern_attention_mask_none ? t.Input(m.size, mask_type) : nullptr;
  t.Costs(Product({batch, o.heads, queries, Sum(keys, 1), o.depth + value_depth}));
  t.Run(y.size, Trial::Workspace(quern_get_attention_workspace_size, op.get()),
        [&](const Call& call) {
          return quern_run_attention(op.get(), batch, queries, keys, q_data, &q.strides, k_data,
                                     &k.strides, v_data, &v.strides, m_data, &m.strides,
                                     call.floats(), &y.strides, call.workspace, call.workspace_size,
                                     call.threads);
        });
}

}  // namespace

std::vector<NamedOperator> NetworkOperators() {
  return {{"conv2d", Conv2d, true},
          {"conv2d_chain", Conv2dChain, true},
          {"conv_transpose2d", ConvTranspose2d, true},
          {"conv1d", Conv1d, true},
          {"max_pool2d", MaxPool2d},
          {"average_pool2d", AveragePool2d},
          {"global_average_pool2d", GlobalAveragePool2d},
          {"fully_connected", FullyConnected, true},
          {"quantized_fully_connected", QuantizedFullyConnected, true},
          {"gemm", Gemm},
          {"batched_gemm", BatchedGemm},
          {"attention", Attention}};
}

}  // namespace quern::test

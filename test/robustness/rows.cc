// The f32 layers that are neither convolutions nor plain matrix products.
#include <algorithm>

#include "test/robustness/layers.h"
#include "test/robustness/operators.h"
#include "test/robustness/row-layouts.h"

namespace quern::test {
namespace {

void Softmax(Trial& t) {
  const quern_softmax_options options = quern_default_softmax_options();
  const auto op = t.Make(quern_delete_softmax, quern_create_softmax, &options);
  const size_t count = t.Size(0, 700);
  RunRows<float>(t, count, [&](size_t rows, auto... rest) {
    return quern_run_softmax(op.get(), rows, count, rest...);
  });
}

const float* DrawOrNull(Trial& t, size_t count) { return t.Flag() ? t.Floats(count) : nullptr; }

// With no weights to draw, a trial would not know what the channels cost.
size_t DrawNormChannels(Trial& t) {
  const size_t channels = t.Size(1, 700);
  t.Floats(channels);
  return channels;
}

void LayerNorm(Trial& t) {
  quern_layer_norm_options options = quern_default_layer_norm_options();
  options.channels = DrawNormChannels(t);
  options.epsilon = t.Real(0, 0.01f);
  const float* weight = DrawOrNull(t, options.channels);
  const float* bias = DrawOrNull(t, options.channels);
  const auto op = t.Make(quern_delete_layer_norm, quern_create_layer_norm, &options, weight, bias);
  RunRows<float>(t, options.channels,
                 [&](auto... rest) { return quern_run_layer_norm(op.get(), rest...); });
}

void RmsNorm(Trial& t) {
  quern_rms_norm_options options = quern_default_rms_norm_options();
  options.channels = DrawNormChannels(t);
  options.epsilon = t.Real(0, 0.01f);
  const auto op = t.Make(quern_delete_rms_norm, quern_create_rms_norm, &options,
                         DrawOrNull(t, options.channels));
  RunRows<float>(t, options.channels,
                 [&](auto... rest) { return quern_run_rms_norm(op.get(), rest...); });
}

std::shared_ptr<quern_activation_layer> MakeActivation(Trial& t, size_t count) {
  quern_activation_layer_options options = quern_default_activation_layer_options();
  DrawActivation(t, options, count);
  return t.Make(quern_delete_activation_layer, quern_create_activation_layer, &options);
}

void Activation(Trial& t) {
  const size_t count = t.Size(0, 700);
  const auto op = MakeActivation(t, count);
  RunRows<float>(t, count, [&](size_t rows, auto... rest) {
    return quern_run_activation_layer(op.get(), rows, count, rest...);
  });
}

void GatedActivation(Trial& t) {
  const size_t count = t.Size(0, 1200);
  const auto op = MakeActivation(t, count);
  const size_t rows = t.Size(0, 30);
  const RowLayout<float> x(t, rows, count);
  const RowLayout<float> y = t.Flag() ? x : RowLayout<float>(t, rows, count);
  const float* gate = x.Draw(t);
  const float* value = x.Draw(t);
  if (x.size == y.size) {
    t.EitherMayBeOutput(gate, value);
  }
  t.Run(y.size, nullptr, [&](const Call& call) {
    return quern_run_gated_activation_layer(op.get(), rows, count, gate, x.stride, value, x.stride,
                                            call.floats(), y.stride, call.threads);
  });
}

void Rotary(Trial& t) {
  quern_rotary_options options = quern_default_rotary_options();
  options.depth = t.Flag() ? t.Size(1, 90) : 2 * t.Size(1, 45);
  options.rotated_depth = t.Flag() ? 0 : 2 * t.Size(1, 20);
  t.Choose(options.pairing, {quern_rotary_pairing_halves, quern_rotary_pairing_interleaved});
  const auto op = t.Make(quern_delete_rotary, quern_create_rotary, &options);
  const size_t tokens = t.Size(0, 20);
  const size_t heads = t.Size(0, 6);
  const RowLayout<float> layout(t, Product({tokens, heads}), options.depth);
  const bool is_token_major = t.Flag();
  const size_t token_stride = Product({layout.stride, is_token_major ? heads : 1});
  const size_t head_stride = Product({layout.stride, is_token_major ? 1 : tokens});
  const size_t pairs = (options.rotated_depth != 0 ? options.rotated_depth : options.depth) / 2;
  const float* input = layout.Draw(t);
  const float* cosines = t.Floats(Product({tokens, pairs}));
  const float* sines = t.Floats(Product({tokens, pairs}));
  t.MayBeOutput(input);
  t.Run(layout.size, nullptr, [&](const Call& call) {
    return quern_run_rotary(op.get(), tokens, heads, input, token_stride, head_stride, cosines,
                            sines, call.floats(), token_stride, head_stride, call.threads);
  });
}

void Binary(Trial& t) {
  quern_binary_options options = quern_default_binary_options();
  t.Choose(options.operation, {quern_binary_operation_add, quern_binary_operation_multiply,
                               quern_binary_operation_subtract, quern_binary_operation_divide});
  const auto op = t.Make(quern_delete_binary, quern_create_binary, &options);
  RunBinary<float>(t, [&](auto... rest) { return quern_run_binary(op.get(), rest...); });
}

void Transpose(Trial& t) {
  const quern_transpose_options options = quern_default_transpose_options();
  const auto op = t.Make(quern_delete_transpose, quern_create_transpose, &options);
  const size_t batch = t.Size(0, 3);
  const size_t rows = t.Size(0, t.Flag() ? 9 : 140);
  const size_t columns = t.Size(0, t.Flag() ? 9 : 140);
  const RowLayout<float> x(t, Product({batch, rows}), columns);
  const RowLayout<float> y(t, Product({batch, columns}), rows);
  const float* input = x.Draw(t);
  t.Run(y.size, nullptr, [&](const Call& call) {
    return quern_run_transpose(op.get(), batch, rows, columns, input, x.stride, call.floats(),
                               y.stride, call.threads);
  });
}

void Upsample2d(Trial& t) {
  quern_upsample2d_options options = quern_default_upsample2d_options();
  options.channels = t.Size(1, 20);
  options.output_pixel_stride = options.channels + (t.Flag() ? 0 : t.Size(0, 3));
  const size_t given = t.Plain(1, 3);
  if (given != 1) {
    options.output_height = t.Size(1, 30);
    options.output_width = t.Size(1, 30);
  }
  if (given != 2) {
    options.scale_height = t.Real(0.3f, 3);
    options.scale_width = t.Real(0.3f, 3);
  }
  t.Choose(options.mode, {quern_upsample_mode_nearest, quern_upsample_mode_bilinear});
  t.Choose(options.coordinates,
           {quern_upsample_coordinates_pytorch, quern_upsample_coordinates_align_corners,
            quern_upsample_coordinates_asymmetric, quern_upsample_coordinates_half_pixel,
            quern_upsample_coordinates_pytorch_half_pixel,
            quern_upsample_coordinates_half_pixel_symmetric});
  t.Choose(options.rounding, {quern_upsample_rounding_floor, quern_upsample_rounding_ceil,
                              quern_upsample_rounding_half_down, quern_upsample_rounding_half_up});
  const auto op = t.Make(quern_delete_upsample2d, quern_create_upsample2d, &options);
  const Images<float> x(t, options.channels);
  t.Run(Span(x.OutputPixels(quern_get_upsample2d_output_size, op.get()),
             std::max(options.output_pixel_stride, options.channels), options.channels,
             sizeof(float)),
        Trial::Workspace(quern_get_upsample2d_workspace_size, op.get(), x.batch, x.height, x.width),
        [&](const Call& call) {
          return quern_run_upsample2d(op.get(), x.batch, x.height, x.width, x.data, call.floats(),
                                      call.workspace, call.workspace_size, call.threads);
        });
}

// The hidden state and the cell's lie in one buffer, since a trial has one output.
void LstmCell(Trial& t) {
  quern_lstm_cell_options options = quern_default_lstm_cell_options();
  options.input_channels = t.Size(1, 40);
  const size_t h = options.hidden_channels = t.Size(1, 40);
  t.Choose(options.gate_order, {quern_gate_order_ifgo, quern_gate_order_iofg});
  const float* from_input = t.Floats(Product({4, h, options.input_channels}));
  const float* from_hidden = t.Floats(Product({4, h, h}));
  const float* bias = DrawOrNull(t, Product({4, h}));
  const float* peepholes = DrawOrNull(t, Product({3, h}));
  const auto op = t.Make(quern_delete_lstm_cell, quern_create_lstm_cell, &options, from_input,
                         from_hidden, bias, peepholes);
  const size_t batch = t.Size(0, 12);
  const size_t size = Product({2, batch, h, sizeof(float)});
  const float* input = t.Floats(Product({batch, options.input_channels}));
  const float* state = t.Floats(Product({2, batch, h}));
  t.MayBeOutput(state);
  const auto cell_of = [&](auto* both) {
    return size == 0 || size > QUERN_MAX_BUFFER_SIZE ? nullptr : both + batch * h;
  };
  t.Run(size, Trial::Workspace(quern_get_lstm_cell_workspace_size, op.get(), batch),
        [&](const Call& call) {
          return quern_run_lstm_cell(op.get(), batch, input, state, cell_of(state), call.floats(),
                                     cell_of(call.floats()), call.workspace, call.workspace_size,
                                     call.threads);
        });
}

}  // namespace

std::vector<NamedOperator> RowOperators() {
  return {{"softmax", Softmax, true},
          {"layer_norm", LayerNorm, true},
          {"rms_norm", RmsNorm, true},
          {"activation_layer", Activation, true},
          {"gated_activation_layer", GatedActivation, true},
          {"rotary", Rotary, true},
          {"binary", Binary, true},
          {"transpose", Transpose},
          {"upsample2d", Upsample2d},
          {"lstm_cell", LstmCell, true}};
}

}  // namespace quern::test

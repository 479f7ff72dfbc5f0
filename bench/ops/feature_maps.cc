// The transpose, upsampling and the LSTM cell.
#include <vector>

#include "bench/support/buffer.h"
#include "bench/support/operators.h"
#include "bench/support/variants.h"
#include "quern.h"

namespace quern::bench {
namespace {

template <size_t kRows, size_t kColumns>
void Transpose(benchmark::State& state) {
  const quern_transpose_options options = quern_default_transpose_options();
  const auto op = Create(quern_create_transpose, quern_delete_transpose, &options);
  const Buffer<float> input = RandomBuffer(kRows * kColumns);
  Buffer<float> output(input.size());
  TimeOperator(state, "elements", input.size(), [&] {
    return quern_run_transpose(op.get(), 1, kRows, kColumns, input.data(), kColumns, output.data(),
                               kRows, nullptr);
  });
}

// From 20×20 to 40×40.
template <quern_upsample_mode kMode, size_t kChannels>
void Upsample(benchmark::State& state) {
  quern_upsample2d_options options = quern_default_upsample2d_options();
  options.channels = kChannels;
  options.scale_height = options.scale_width = 2;
  options.mode = kMode;
  const auto op = Create(quern_create_upsample2d, quern_delete_upsample2d, &options);
  const Buffer<float> input = RandomBuffer(kChannels * 20 * 20);
  Buffer<float> output(4 * input.size());
  std::vector<char> workspace(
      SizeFrom(quern_get_upsample2d_workspace_size, op.get(), 1, 20, 20, 1));
  TimeOperator(state, "outputs", output.size(), [&] {
    return quern_run_upsample2d(op.get(), 1, 20, 20, input.data(), output.data(), workspace.data(),
                                workspace.size(), nullptr);
  });
}

void LstmCell(benchmark::State& state) {
  constexpr size_t kChannels = 128;
  quern_lstm_cell_options options = quern_default_lstm_cell_options();
  options.input_channels = options.hidden_channels = kChannels;
  const Buffer<float> weights = RandomBuffer(4 * kChannels * kChannels);
  const float* values = weights.data();
  const auto op = Create(quern_create_lstm_cell, quern_delete_lstm_cell, &options, values, values,
                         values, nullptr);
  Buffer<float> next(2 * kChannels);
  std::vector<char> workspace(SizeFrom(quern_get_lstm_cell_workspace_size, op.get(), 1, 1));
  TimeOperator(state, "flops", 4 * weights.size(), [&] {
    return quern_run_lstm_cell(op.get(), 1, values, values, values, next.data(),
                               next.data() + kChannels, workspace.data(), workspace.size(),
                               nullptr);
  });
}

void Register() {
  RegisterOnEveryIsa("to_nhwc/channels:5", Transpose<5, 3136>);
  RegisterOnEveryIsa("to_nchw/channels:5", Transpose<3136, 5>);
  RegisterOnEveryIsa("to_nhwc/channels:64", Transpose<64, 784>);
  RegisterOnEveryIsa("to_nchw/channels:64", Transpose<784, 64>);
  RegisterOnEveryIsa("nearest/channels:3", Upsample<quern_upsample_mode_nearest, 3>);
  RegisterOnEveryIsa("nearest/channels:64", Upsample<quern_upsample_mode_nearest, 64>);
  RegisterOnEveryIsa("bilinear/channels:3", Upsample<quern_upsample_mode_bilinear, 3>);
  RegisterOnEveryIsa("bilinear/channels:64", Upsample<quern_upsample_mode_bilinear, 64>);
  RegisterOnEveryIsa("lstm_cell", LstmCell);
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench

#include "bench/support/conv2d.h"

#include "bench/support/variants.h"
#include "quern/conv-transpose2d.h"
#include "quern/conv1d.h"

namespace quern::bench {
namespace {

void RegisterShape(const ConvShape& shape, quern_conv2d_algorithm algorithm) {
  RegisterOnEveryIsa(shape.Name() + "/" + kAlgorithmNames[algorithm], [=](benchmark::State& state) {
    Convolution convolution(shape, algorithm);
    for ([[maybe_unused]] auto _ : state) {
      convolution.Run();
    }
    const size_t pixels = convolution.output.size() / shape.outputs;
    SetRate(state, "direct_FLOP", static_cast<double>(2 * pixels * shape.WeightCount()));
    state.counters["workspace"] = static_cast<double>(convolution.workspace.size());
  });
}

// The second layer of whisper-tiny's stem.
void Conv1d(benchmark::State& state) {
  constexpr size_t kChannels = 384, kLength = 3000;
  quern_conv1d_options o = quern_default_conv1d_options();
  o.input_channels = o.output_channels = kChannels;
  o.kernel_size = 3;
  o.stride = 2;
  o.padding_before = o.padding_after = 1;
  const Buffer<float> weights = RandomBuffer(kChannels * kChannels * 3);
  const Buffer<float> input = RandomBuffer(kLength * kChannels);
  Buffer<float> output(input.size() / 2);
  const auto op = Create(quern_create_conv1d, quern_delete_conv1d, &o, weights.data(), nullptr);
  Buffer<char> workspace(SizeFrom(quern_get_conv1d_workspace_size, op.get(), 1, kLength, 1));
  TimeOperator(state, "FLOP", kLength * weights.size(), [&] {
    return quern_run_conv1d(op.get(), 1, kLength, input.data(), nullptr, output.data(),
                            workspace.data(), workspace.size(), nullptr);
  });
}

// It doubles a 28×28 image of 64 channels.
void ConvTranspose2d(benchmark::State& state, size_t groups) {
  constexpr size_t kChannels = 64, kSide = 28;
  auto o = quern_default_conv_transpose2d_options();
  o.input_channels = o.output_channels = kChannels;
  o.groups = groups;
  o.kernel_height = o.kernel_width = 4;
  o.stride_height = o.stride_width = 2;
  o.padding_top = o.padding_left = o.padding_bottom = o.padding_right = 1;
  const Buffer<float> weights = RandomBuffer(kChannels * kChannels / groups * 16);
  const Buffer<float> input = RandomBuffer(kSide * kSide * kChannels);
  Buffer<float> output(4 * input.size());
  const auto op = Create(quern_create_conv_transpose2d, quern_delete_conv_transpose2d, &o,
                         weights.data(), nullptr);
  TimeOperator(state, "FLOP", 2 * kSide * kSide * weights.size(), [&] {
    return quern_run_conv_transpose2d(op.get(), 1, kSide, kSide, input.data(), nullptr,
                                      output.data(), nullptr, 0, nullptr);
  });
}

void Register() {
  RegisterOnEveryIsa("conv1d", Conv1d);
  for (const size_t groups : {1, 64}) {
    RegisterOnEveryIsa("conv_transpose2d/groups:" + std::to_string(groups),
                       [=](benchmark::State& state) { ConvTranspose2d(state, groups); });
  }
  for (const ConvShape& shape : kTenShapes) {
    for (int algorithm = 0; algorithm <= quern_conv2d_algorithm_winograd63; algorithm++) {
      RegisterShape(shape, static_cast<quern_conv2d_algorithm>(algorithm));
    }
  }
  for (const ConvShape& shape : kResNetShapes) {
    RegisterShape(shape, quern_conv2d_algorithm_auto);
  }
  for (const ConvShape& shape : kMobileNetShapes) {
    RegisterShape(shape, quern_conv2d_algorithm_auto);
  }
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench

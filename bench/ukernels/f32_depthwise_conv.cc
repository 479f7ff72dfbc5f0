#include "bench/support/conv-block.h"

namespace quern::bench {
namespace {

void Time(benchmark::State& state, const quern_f32_depthwise_conv_config& config,
          const ConvShape& s) {
  ConvTensors t(s);
  const size_t channels = s.inputs;
  Buffer<float> packed(config.packed_count(channels, s.kernel, s.kernel));
  config.pack(channels, s.kernel, s.kernel, t.weights.data(), s.kernel * s.kernel, 1,
              packed.data());
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(&t.block, channels, t.input.data(), s.side * channels, channels, packed.data(),
                   t.output.data(), channels, nullptr);
  }
}

void Register(const quern_f32_depthwise_conv_config& config) {
  for (const ConvShape& shape :
       {kMobileNetShapes[0], kMobileNetShapes[1], kMobileNetShapes[4], kMobileNetShapes[9]}) {
    RegisterConv(config, shape, Time);
  }
}

QUERN_BENCHMARK_VARIANTS(f32_depthwise_conv, Register);

}  // namespace
}  // namespace quern::bench

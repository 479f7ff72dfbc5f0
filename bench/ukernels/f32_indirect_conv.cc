#include "bench/support/conv-block.h"

namespace quern::bench {
namespace {

void Time(benchmark::State& state, const quern_f32_indirect_conv_config& config,
          const ConvShape& s) {
  ConvTensors t(s);
  const size_t taps = s.kernel * s.kernel;
  Buffer<float> packed(config.packed_count(s.outputs, s.inputs, s.kernel, s.kernel));
  config.pack(s.outputs, s.inputs, s.kernel, s.kernel, t.weights.data(), s.inputs * taps, taps, 1,
              packed.data());
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(&t.block, s.outputs, s.inputs, t.input.data(), s.side * s.inputs, s.inputs,
                   packed.data(), t.output.data(), s.outputs, nullptr);
  }
}

void Register(const quern_f32_indirect_conv_config& config) {
  for (const ConvShape& shape :
       {kTenShapes[0], kTenShapes[1], kTenShapes[6], kResNetShapes[0], kResNetShapes[2]}) {
    RegisterConv(config, shape, Time);
  }
}

QUERN_BENCHMARK_VARIANTS(f32_indirect_conv, Register);

}  // namespace
}  // namespace quern::bench

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/matmul/f32_sparse_matmul/sparse-matmul.h"

namespace quern::bench {
namespace {

// The rate counts the skipped products too.
void Multiply(benchmark::State& state, const quern_f32_sparse_matmul_config& config) {
  constexpr size_t kPixels = 196, kDepth = 384, kChannels = 64;
  Buffer<float> input = RandomBuffer(kPixels * kDepth);
  for (size_t i = 0; i < input.size(); i++) {
    input[i] = static_cast<int64_t>(i % kDepth * 37 % 100) < state.range(0) ? 0 : input[i];
  }
  const Buffer<float> weights = RandomBuffer(kDepth * kChannels);
  Buffer<float> output(kPixels * kChannels);
  quern_region region = {};
  quern_start_matrix(&region, {kPixels, kDepth * sizeof(float), kChannels * sizeof(float), 0},
                     kChannels, kDepth);
  region.input = input.data();
  region.weights = weights.data();
  region.output = output.data();
  region.panel_channels = config.channels;
  region.panel_step = config.channels * kDepth * sizeof(float);
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(&region);
  }
  SetRate(state, "dense_FLOP", static_cast<double>(2 * output.size() * kDepth));
}

void Register(const quern_f32_sparse_matmul_config& config) {
  benchmark::RegisterBenchmark(config.name, Multiply, config)
      ->ArgName("percent_zero")
      ->Arg(0)
      ->Arg(50);
}

QUERN_BENCHMARK_VARIANTS(f32_sparse_matmul, Register);

}  // namespace
}  // namespace quern::bench

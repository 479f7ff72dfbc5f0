#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/matmul/f32_planar/planar.h"

namespace quern::bench {
namespace {

// A 3×3 window over planes 32 wide, in one group with as many inputs as outputs.
void Time(benchmark::State& state, const quern_f32_planar_config& config, size_t channels) {
  constexpr size_t kPositions = 512;
  constexpr size_t kPlane = kPositions + 66;
  constexpr uint16_t kOffsets[] = {0, 1, 2, 32, 33, 34, 64, 65, 66};
  const Buffer<float> input = RandomBuffer(channels * kPlane);
  const Buffer<float> weights = RandomBuffer(channels * channels * 9);
  Buffer<float> output(channels * kPositions);
  const quern_f32_planes planes = {
      1,      channels,       channels, kPositions, 9, kOffsets,      input.data(),
      kPlane, weights.data(), nullptr,  0,          6, output.data(), kPositions};
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(&planes);
  }
  SetRate(state, "terms", static_cast<double>(kPositions * weights.size()));
}

void Register(const quern_f32_planar_config& config) {
  for (const size_t channels : {1, 2, 3, 4}) {
    const std::string name = config.name + ("/channels:" + std::to_string(channels));
    benchmark::RegisterBenchmark(name.c_str(), Time, config, channels);
  }
}

QUERN_BENCHMARK_VARIANTS(f32_planar, Register);

}  // namespace
}  // namespace quern::bench

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/image/u8_normalize/normalize.h"

namespace quern::bench {
namespace {

void Normalize(benchmark::State& state, const quern_u8_normalize_config& config) {
  const float mean = 0.485f;
  const float deviation = 0.229f;
  quern_normalization normalization;
  quern_pack_normalization(1, 255, &mean, &deviation, &normalization);
  const Buffer<uint8_t> input = RandomBuffer<uint8_t>(3072, 0, 255);
  Buffer<float> output(input.size());
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(input.size(), input.data(), output.data(), &normalization);
  }
  SetRate(state, "elements", static_cast<double>(input.size()));
}

void Register(const quern_u8_normalize_config& config) {
  benchmark::RegisterBenchmark(config.name, Normalize, config);
}

QUERN_BENCHMARK_VARIANTS(u8_normalize, Register);

}  // namespace
}  // namespace quern::bench

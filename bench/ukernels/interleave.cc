#include "src/ukernels/image/interleave/interleave.h"

#include "bench/support/buffer.h"
#include "bench/support/variants.h"

namespace quern::bench {
namespace {

void Interleave(benchmark::State& state, const quern_interleave_config& config) {
  constexpr size_t kPlaneSize = 2048;
  const bool merges = state.range(0) != 0;
  const auto channels = static_cast<size_t>(state.range(1));
  const auto size = static_cast<size_t>(state.range(2));
  Buffer<uint8_t> pixels(channels * kPlaneSize);
  Buffer<uint8_t> planes(pixels.size());
  for ([[maybe_unused]] auto _ : state) {
    if (merges) {
      config.merge(kPlaneSize / size, channels, size, pixels.data(), planes.data(), kPlaneSize);
    } else {
      config.split(kPlaneSize / size, channels, size, pixels.data(), planes.data(), kPlaneSize);
    }
  }
  SetRate(state, "bytes", static_cast<double>(pixels.size()));
}

void Register(const quern_interleave_config& config) {
  benchmark::RegisterBenchmark(config.name, Interleave, config)
      ->ArgNames({"merge", "channels", "element_size"})
      ->ArgsProduct({{0, 1}, {3, 4}, {1, 4}});
}

QUERN_BENCHMARK_VARIANTS(interleave, Register);

}  // namespace
}  // namespace quern::bench

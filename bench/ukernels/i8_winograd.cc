#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/matmul/i8_winograd/winograd.h"

namespace quern::bench {
namespace {

// Both transforms of one tile of 64 channels, in L1.
void Int8Transforms(benchmark::State& state, const quern_i8_winograd_config& config) {
  constexpr size_t kChannels = 64;
  Buffer<int8_t> image(16 * kChannels, 3);
  Buffer<int16_t> points(image.size());
  const Buffer<uint32_t> zeros(image.size(), 0);
  int8_t* pixels[16];
  for (size_t i = 0; i < 16; i++) {
    pixels[i] = &image[i * kChannels];
  }
  const quern_channel_constants constants = {zeros.data(), zeros.data(), zeros.data()};
  const quern_requantization requantization = quern_default_requantization();
  const quern_epilogue epilogue = quern_int8_epilogue(&requantization);
  for ([[maybe_unused]] auto _ : state) {
    config.transform_input(kChannels, pixels, points.data(), 2 * kChannels);
    config.transform_output(kChannels, zeros.data(), 4 * kChannels, &constants, &epilogue, pixels);
  }
  SetRate(state, "outputs", 4.0 * kChannels);
}

void Register(const quern_i8_winograd_config& config) {
  benchmark::RegisterBenchmark(config.name, Int8Transforms, config);
}

QUERN_BENCHMARK_VARIANTS(i8_winograd, Register);

}  // namespace
}  // namespace quern::bench

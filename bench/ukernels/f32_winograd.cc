#include <cmath>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/matmul/f32_winograd/winograd.h"

namespace quern::bench {
namespace {

constexpr size_t kChannels = 64;

// One tile of 64 channels, in L1.
void Transform(benchmark::State& state, const quern_f32_winograd_config& config, bool is_input) {
  const auto size = static_cast<size_t>(state.range(0));
  const size_t side = size + 2;
  Buffer<float> image = RandomBuffer(side * side * kChannels);
  Buffer<float> points = RandomBuffer(side * side * kChannels);
  const quern_winograd_layout layout = {side * kChannels, kChannels, config.lanes};
  quern_winograd_input input = {size, size, kChannels,     0,     side, kChannels,
                                {},   {},   points.data(), layout};
  for (size_t y = 0; y < side; y++) {
    input.rows[y] = &image[y * side * kChannels];
    input.steps[y] = kChannels;
  }
  quern_winograd_output output = {
      size,         size, kChannels, points.data(), layout,
      image.data(), side, kChannels, kChannels,     quern_no_epilogue()};
  output.epilogue.min = 0;
  for ([[maybe_unused]] auto _ : state) {
    is_input ? config.transform_input(&input) : config.transform_output(&output);
  }
  SetRate(state, "outputs", static_cast<double>(size * size * kChannels));
}

void Register(const quern_f32_winograd_config& config) {
  for (const bool is_input : {true, false}) {
    const std::string name = std::string(config.name) + (is_input ? "/input" : "/output");
    benchmark::RegisterBenchmark(name.c_str(), Transform, config, is_input)->DenseRange(2, 6, 2);
  }
}

QUERN_BENCHMARK_VARIANTS(f32_winograd, Register);

}  // namespace
}  // namespace quern::bench

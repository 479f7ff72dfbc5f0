#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/image/f32_fft_filter/fft-filter.h"

namespace quern::bench {
namespace {

// The time does not depend on the roots or the spectrum being real ones.
void Correlate(benchmark::State& state, const quern_f32_fft_filter_config& config) {
  const auto side = static_cast<size_t>(state.range(0));
  const size_t stride = 2 * side + 16;
  const Buffer<float> roots = RandomBuffer(2 * side);
  const quern_tile_fft fft = {side, side, roots.data(), side};
  const Buffer<float> input = RandomBuffer(side * stride);
  const Buffer<float> spectrum = RandomBuffer(quern_tile_spectrum_count(&fft));
  Buffer<float> work(spectrum.size());
  Buffer<float> column(quern_tile_column_count(&config, &fft));
  Buffer<float> output(input.size());
  const quern_tile_pair tiles = {input.data(), stride, side, false};
  const quern_tile_outputs outputs = {output.data(), stride, side, side, 0};
  for ([[maybe_unused]] auto _ : state) {
    config.correlate(&fft, &tiles, spectrum.data(), &outputs, work.data(), column.data());
  }
  SetRate(state, "elements", static_cast<double>(2 * side * side));
}

void Register(const quern_f32_fft_filter_config& config) {
  benchmark::RegisterBenchmark(config.name, Correlate, config)->ArgName("side")->Arg(64)->Arg(256);
}

QUERN_BENCHMARK_VARIANTS(f32_fft_filter, Register);

}  // namespace
}  // namespace quern::bench

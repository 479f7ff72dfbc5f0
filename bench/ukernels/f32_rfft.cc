#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/audio/f32_rfft/plan.h"

namespace quern::bench {
namespace {

// Times the two paths on frames that stay in the cache.
void Forward(benchmark::State& state, const quern_f32_rfft_config& config) {
  const auto size = static_cast<size_t>(state.range(0));
  const bool in_lanes = state.range(1) != 0;
  quern_lanes_fft lanes = quern_shape_lanes_fft(&config, size, false);
  quern_matrix_fft matrix = quern_shape_matrix_fft(&config, size, false);
  Buffer<char> tables(in_lanes ? lanes.table_size : matrix.table_size);
  in_lanes ? quern_fill_lanes_fft(&lanes, tables.data())
           : quern_fill_matrix_fft(&matrix, tables.data());
  const size_t count = in_lanes ? config.lanes : 1;
  const Buffer<float> window = RandomBuffer(size + QUERN_WINDOW_PADDING);
  const Buffer<float> input = RandomBuffer(count * size);
  Buffer<float> output(count * (size + 2));
  Buffer<float> scratch(in_lanes ? lanes.scratch_count : matrix.scratch_count);
  const quern_frames frames = {count, input.data(), size, size, window.data()};
  const quern_lookahead none = {};
  const quern_next_frame no_frame = {};
  for ([[maybe_unused]] auto _ : state) {
    if (in_lanes) {
      config.forward_lanes(&lanes, &frames, quern_spectrum_complex, scratch.data(), &none);
      config.store_lanes(count, size + 2, scratch.data(), config.lanes, nullptr, output.data(),
                         size + 2, 0);
    } else {
      config.forward_one(&matrix, input.data(), size, window.data(), quern_spectrum_complex,
                         output.data(), scratch.data(), &no_frame);
    }
  }
  SetRate(state, "frames", static_cast<double>(count));
}

void Register(const quern_f32_rfft_config& config) {
  benchmark::RegisterBenchmark(config.name, Forward, config)
      ->ArgNames({"size", "lanes"})
      ->ArgsProduct({{128, 256, 320, 400, 480, 512, 800, 882, 1024}, {0, 1}});
}

QUERN_BENCHMARK_VARIANTS(f32_rfft, Register);

}  // namespace
}  // namespace quern::bench

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/audio/f32_rfft/rfft.h"

namespace quern::bench {
namespace {

// Times the two paths on frames that stay in the cache.
void Forward(benchmark::State& state, const quern_f32_rfft_config& config) {
  const auto size = static_cast<size_t>(state.range(0));
  const bool in_lanes = state.range(1) != 0;
  quern_rfft_plan plan;
  Buffer<char> tables(quern_shape_rfft_plan(&config, size, &plan));
  quern_fill_rfft_plan(&plan, tables.data());
  if ((in_lanes ? plan.whole : plan.row).size == 0) {
    state.SkipWithError("this size has no such path");
    return;
  }
  const size_t count = in_lanes ? config.lanes : 1;
  const Buffer<float> window = RandomBuffer(size + QUERN_WINDOW_PADDING);
  const Buffer<float> input = RandomBuffer(count * size);
  Buffer<float> output(count * (size + 2));
  Buffer<float> scratch(plan.scratch_count);
  const quern_frames frames = {count, input.data(), size, size, window.data()};
  const quern_lookahead none = {};
  for ([[maybe_unused]] auto _ : state) {
    if (in_lanes) {
      config.forward_lanes(&plan, &frames, quern_spectrum_complex, scratch.data(), &none);
      config.store_lanes(count, size + 2, scratch.data(), config.lanes, nullptr, output.data(),
                         size + 2, 0);
    } else {
      config.forward_one(&plan, input.data(), size, window.data(), quern_spectrum_complex,
                         output.data(), scratch.data());
    }
  }
  SetRate(state, "frames", static_cast<double>(count));
}

void Register(const quern_f32_rfft_config& config) {
  benchmark::RegisterBenchmark(config.name, Forward, config)
      ->ArgNames({"size", "lanes"})
      ->ArgsProduct({{128, 256, 320, 400, 480, 512, 800, 1024}, {0, 1}});
}

QUERN_BENCHMARK_VARIANTS(f32_rfft, Register);

}  // namespace
}  // namespace quern::bench

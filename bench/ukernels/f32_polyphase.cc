#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/audio/f32_polyphase/polyphase.h"

namespace quern::bench {
namespace {

void Polyphase(benchmark::State& state, const quern_f32_polyphase_config& config) {
  constexpr size_t kPeriod = 160;
  constexpr size_t kPeriods = 10;
  const auto taps = static_cast<size_t>(state.range(0));
  const auto period_samples = static_cast<size_t>(state.range(1));
  const bool shared = period_samples % kPeriod == 0;
  Buffer<uint32_t> starts(kPeriod + config.tile);
  for (size_t i = 0; i < starts.size(); i++) {
    starts[i] = static_cast<uint32_t>(i * period_samples / kPeriod);
  }
  const size_t rows = shared ? 1 : starts.size();
  const Buffer<float> weights = RandomBuffer(rows * (taps + config.lanes));
  const quern_polyphase_bank bank = {taps,   kPeriod, period_samples, starts.data(),
                                     shared, rows,    weights.data()};
  const Buffer<float> input = RandomBuffer(kPeriods * period_samples + taps);
  Buffer<float> output(kPeriods * kPeriod);
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(&bank, 0, output.size(), input.data(), output.data());
  }
  SetRate(state, "outputs", static_cast<double>(output.size()));
  SetRate(state, "FLOP", static_cast<double>(2 * taps * output.size()));
}

void Register(const quern_f32_polyphase_config& config) {
  benchmark::RegisterBenchmark(config.name, Polyphase, config)
      ->ArgNames({"taps", "samples_for_160"})
      ->Args({61, 480})
      ->Args({56, 441})
      ->Args({21, 80});
}

QUERN_BENCHMARK_VARIANTS(f32_polyphase, Register);

}  // namespace
}  // namespace quern::bench

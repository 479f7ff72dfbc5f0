#include <vector>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/audio/f32_mel/mel.h"

namespace quern::bench {
namespace {

// 80 filters that widen from 1 bin to 14, as Whisper's do.
void Filter(benchmark::State& state, const quern_f32_mel_config& config) {
  const Buffer<float> weights = RandomBuffer(16);
  std::vector<quern_filter> filters(80);
  for (uint32_t i = 0; i < 80; i++) {
    filters[i] = {2 * i, 1 + i * i / 480, weights.data()};
  }
  const quern_filter_bank bank = {filters.size(), filters.data(), 0, 1e-10f};
  const Buffer<float> block = RandomBuffer(400 * config.lanes, 0, 1);
  Buffer<float> energies(filters.size() * config.lanes);
  const bool in_lanes = state.range(0) != 0;
  for ([[maybe_unused]] auto _ : state) {
    (in_lanes ? config.filter_lanes : config.filter_one)(&bank, block.data(), energies.data());
  }
  SetRate(state, "frames", in_lanes ? static_cast<double>(config.lanes) : 1);
}

void Register(const quern_f32_mel_config& config) {
  benchmark::RegisterBenchmark(config.name, Filter, config)->ArgName("lanes")->Arg(0)->Arg(1);
}

QUERN_BENCHMARK_VARIANTS(f32_mel, Register);

}  // namespace
}  // namespace quern::bench

#include <string>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/audio/i16_micro_frontend/stages.h"

namespace quern::bench {
namespace {

using Config = quern_i16_micro_frontend_config;
constexpr size_t kChannels = 48;

void Spectrum(benchmark::State& state, const Config& config) {
  const auto size = static_cast<size_t>(state.range(0));
  const Buffer<int16_t> samples = RandomBuffer<int16_t>(size, -3000, 3000);
  const Buffer<int16_t> window = RandomBuffer<int16_t>(size * 15 / 16, 0, 4096);
  Buffer<int16_t> twiddles(QUERN_MICRO_TWIDDLE_COUNT(size));
  Buffer<int16_t> scratch(2 * size);
  Buffer<uint32_t> energy(size / 2);
  config.pack_twiddles(size, twiddles.data());
  const quern_micro_spectrum plan = {size, window.size(), window.data(), twiddles.data()};
  for ([[maybe_unused]] auto _ : state) {
    config.spectrum(&plan, samples.data(), scratch.data(), energy.data());
  }
  SetRate(state, "frames", 1);
}

// Every channel is 16 bins wide.
void Filterbank(benchmark::State& state, const Config& config) {
  const Buffer<uint32_t> energy = RandomBuffer<uint32_t>(256, 0, 1 << 20);
  const Buffer<uint32_t> vectors(kChannels / config.lanes, 16 / config.lanes);
  const Buffer<uint32_t> starts = RandomBuffer<uint32_t>(kChannels, 0, 240);
  const Buffer<uint32_t> weights = RandomBuffer<uint32_t>(kChannels * 16, 0, 4096);
  const quern_micro_filterbank bank = {vectors.size(), vectors.data(), starts.data(),
                                       weights.data()};
  Buffer<uint32_t> signal(kChannels);
  for ([[maybe_unused]] auto _ : state) {
    config.filterbank(&bank, energy.data(), 3, signal.data());
  }
  SetRate(state, "channels", kChannels);
}

void Denoise(benchmark::State& state, const Config& config) {
  const quern_micro_denoiser denoiser = {{409, 983}, 819, 10, true, 6, 0, 32636, {}, {}};
  const Buffer<uint32_t> input = RandomBuffer<uint32_t>(kChannels, 0, 1 << 16);
  Buffer<uint32_t> signal(kChannels);
  Buffer<uint32_t> levels(kChannels);
  for ([[maybe_unused]] auto _ : state) {
    signal = input;
    config.denoise(&denoiser, kChannels, levels.data(), signal.data());
  }
  SetRate(state, "channels", kChannels);
}

void Register(const Config& config) {
  const std::string name = config.name;
  benchmark::RegisterBenchmark((name + "/spectrum").c_str(), Spectrum, config)->Arg(256)->Arg(512);
  benchmark::RegisterBenchmark((name + "/filterbank").c_str(), Filterbank, config);
  benchmark::RegisterBenchmark((name + "/denoise").c_str(), Denoise, config);
}

QUERN_BENCHMARK_VARIANTS(i16_micro_frontend, Register);

}  // namespace
}  // namespace quern::bench

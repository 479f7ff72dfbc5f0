#ifndef QUERN_BENCH_SUPPORT_FFT_H
#define QUERN_BENCH_SUPPORT_FFT_H

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "quern/fft-ukernel.h"

namespace quern::bench {

inline void TimeFft(benchmark::State& state, const quern_f32_fft_config& config) {
  const auto size = static_cast<size_t>(state.range(0));
  const auto frames = static_cast<size_t>(state.range(1));
  Buffer<char> plan(config.plan_size(size));
  Buffer<char> scratch(config.scratch_size(size));
  config.plan(size, plan.data(), scratch.data());
  // It suits real frames and complex ones.
  const size_t stride = 2 * size + 16;
  const Buffer<float> input = RandomBuffer(frames * stride);
  Buffer<float> output(input.size());
  for ([[maybe_unused]] auto _ : state) {
    config.forward(frames, input.data(), stride, plan.data(), output.data(), stride,
                   scratch.data());
  }
  SetRate(state, "frames", static_cast<double>(frames));
}

inline void RegisterFft(const quern_f32_fft_config& config) {
  benchmark::RegisterBenchmark(config.name, TimeFft, config)
      ->ArgNames({"size", "frames"})
      ->ArgsProduct({{400, 1024}, {1, 64}});
}

}  // namespace quern::bench

#endif

#ifndef QUERN_BENCH_SUPPORT_DWCONV_H
#define QUERN_BENCH_SUPPORT_DWCONV_H

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/channelwise/f32_dwconv/dwconv.h"

namespace quern::bench {

// A square window over a padded 28×28 image of 64 channels, with `group` of them in a group.
inline void TimeDwconv(benchmark::State& state, const quern_f32_dwconv_config& config,
                       size_t kernel, size_t group) {
  constexpr size_t kSide = 28;
  constexpr size_t kChannels = 64;
  const Buffer<float> input = RandomBuffer(kSide * kSide * kChannels);
  const Buffer<float> weights = RandomBuffer(kernel * kernel * group * kChannels);
  Buffer<float> output(input.size());
  const auto axis = [&](size_t pixels) {
    const size_t step = pixels * kChannels * sizeof(float);
    return quern_sliding_axis{kSide, 0 - kernel / 2, kSide, kernel, 1, 1, step, step, 0};
  };
  const quern_f32_dwconv_box box = {
      axis(kSide),    axis(1),       kChannels,           group, group, input.data(),
      weights.data(), output.data(), quern_no_epilogue(), false};
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(&box);
  }
  SetRate(state, "terms", static_cast<double>(kSide * kSide * weights.size()));
}

inline void RegisterDwconv(const quern_f32_dwconv_config& config) {
  for (const size_t kernel : {3, 5, 7}) {
    const std::string name = config.name + ("/kernel:" + std::to_string(kernel));
    benchmark::RegisterBenchmark(name.c_str(), TimeDwconv, config, kernel, 1);
  }
}

}  // namespace quern::bench

#endif

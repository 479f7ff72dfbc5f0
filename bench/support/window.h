#ifndef QUERN_BENCH_SUPPORT_WINDOW_H
#define QUERN_BENCH_SUPPORT_WINDOW_H

#include <cmath>
#include <type_traits>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/window.h"

namespace quern::bench {

// A 3×3 window over the inside of a 30×30 image of 64 channels.
template <typename Config>
void RegisterWindow(const Config& config) {
  benchmark::RegisterBenchmark(config.name, [&config](benchmark::State& state) {
    constexpr size_t kSide = 28;
    constexpr size_t kPixel = 64;
    constexpr size_t kRow = (kSide + 2) * kPixel;
    constexpr bool kMixes = std::is_same_v<Config, quern_f32_igemm_config>;
    const size_t channels = kMixes ? config.channels : kPixel;
    const size_t tap_size = channels * (kMixes ? kPixel : 1);
    const Buffer<float> input = RandomBuffer((kSide + 2) * kRow);
    const Buffer<float> weights = RandomBuffer(9 * tap_size);
    Buffer<float> output(kSide * kSide * channels);
    const quern_window_region region = {{1, 0, 0},
                                        {kSide, kRow, kSide * channels},
                                        {kSide, kPixel, channels},
                                        {3, kRow, 3 * tap_size},
                                        {3, kPixel, tap_size},
                                        kPixel,
                                        channels,
                                        input.data(),
                                        weights.data(),
                                        nullptr,
                                        nullptr,
                                        output.data(),
                                        -INFINITY,
                                        INFINITY};
    for ([[maybe_unused]] auto _ : state) {
      config.ukernel(&region);
    }
    SetRate(state, "terms", static_cast<double>(kSide * kSide * 9 * tap_size));
  });
}

}  // namespace quern::bench

#endif

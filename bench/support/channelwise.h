#ifndef QUERN_BENCH_SUPPORT_CHANNELWISE_H
#define QUERN_BENCH_SUPPORT_CHANNELWISE_H

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/channelwise/channelwise.h"

namespace quern::bench {

// A 3×3 window over the inside of a 30×30 image of 64 channels.
inline void RegisterChannelwise(const quern_channelwise_config& config) {
  benchmark::RegisterBenchmark(config.name, [&config](benchmark::State& state) {
    constexpr size_t kSide = 28;
    constexpr size_t kChannels = 64;
    constexpr size_t kPixel = kChannels * sizeof(float);
    constexpr size_t kRow = (kSide + 2) * kPixel;
    const Buffer<float> input = RandomBuffer((kSide + 2) * (kSide + 2) * kChannels);
    const Buffer<float> weights = RandomBuffer(9 * kChannels);
    Buffer<float> output(kSide * kSide * kChannels);
    quern_region region = {};
    region.images.count = 1;
    region.rows = {kSide, kRow, kSide * kPixel, 0};
    region.columns = {kSide, kPixel, kPixel, 0};
    region.tap_rows = {3, kRow, 3 * kPixel};
    region.tap_columns = {3, kPixel, kPixel};
    region.channels = kChannels;
    region.input = input.data();
    region.weights = weights.data();
    region.output = output.data();
    region.epilogue = quern_no_epilogue();
    for ([[maybe_unused]] auto _ : state) {
      config.ukernel(&region);
    }
    SetRate(state, "terms", static_cast<double>(9 * output.size()));
  });
}

}  // namespace quern::bench

#endif

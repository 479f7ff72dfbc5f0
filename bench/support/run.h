#ifndef QUERN_BENCH_SUPPORT_RUN_H
#define QUERN_BENCH_SUPPORT_RUN_H

#include <string>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"

namespace quern::bench {

// Times `run(count, input, output)` on about a frame of audio, which fits L1.
template <typename Input, typename Run>
void RegisterRun(const std::string& name, Run run) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    constexpr size_t kCount = 2048;
    const Buffer<Input> input = RandomBuffer<Input>(kCount, 1024, 30000);
    Buffer<float> output(kCount);
    for ([[maybe_unused]] auto _ : state) {
      run(kCount, input.data(), output.data());
    }
    SetRate(state, "elements", kCount);
  });
}

}  // namespace quern::bench

#endif

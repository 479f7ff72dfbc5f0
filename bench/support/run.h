#ifndef QUERN_BENCH_SUPPORT_RUN_H
#define QUERN_BENCH_SUPPORT_RUN_H

#include <string>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"

namespace quern::bench {

// Times `run(count, input, output)` on about a frame of audio, which fits L1.
template <typename Input, typename Output = float, typename Run>
void RegisterRun(const std::string& name, const Run& run, double low = 1024, double high = 30000) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    constexpr size_t kCount = 2048;
    const Buffer<Input> input = RandomBuffer<Input>(kCount, low, high);
    Buffer<Output> output(kCount);
    for ([[maybe_unused]] auto _ : state) {
      run(kCount, input.data(), output.data());
    }
    SetRate(state, "elements", kCount);
  });
}

template <typename Output = int8_t, typename Run>
void RegisterInt8Run(const std::string& name, const Run& run) {
  RegisterRun<int8_t, Output>(name, run, INT8_MIN, INT8_MAX);
}

}  // namespace quern::bench

#endif

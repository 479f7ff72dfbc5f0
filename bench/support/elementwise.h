#ifndef QUERN_BENCH_SUPPORT_ELEMENTWISE_H
#define QUERN_BENCH_SUPPORT_ELEMENTWISE_H

#include "bench/support/buffer.h"
#include "bench/support/variants.h"

namespace quern::bench {

// Times a short call, one that fits L1, and one that outgrows L2, on inputs from 0 to `largest`.
template <typename Input, typename Output, typename Config, typename... Parameters>
void RegisterElementwise(const Config& config, double largest, Parameters... parameters) {
  const auto run = [=](benchmark::State& state) {
    const auto count = static_cast<size_t>(state.range(0));
    const Buffer<Input> input = RandomBuffer<Input>(count, 0, largest);
    Buffer<Output> output(count);
    for ([[maybe_unused]] auto _ : state) {
      config.ukernel(count, input.data(), output.data(), parameters...);
    }
    SetRate(state, "elements", static_cast<double>(count));
    SetRate(state, "bytes", static_cast<double>(count * (sizeof(Input) + sizeof(Output))));
  };
  benchmark::RegisterBenchmark(config.name, run)->Arg(40)->Arg(4096)->Arg(1 << 20);
}

}  // namespace quern::bench

#endif

// A ConvShape for the public convolution microkernels.
#ifndef QUERN_BENCH_SUPPORT_CONV_BLOCK_H
#define QUERN_BENCH_SUPPORT_CONV_BLOCK_H

#include "bench/support/conv2d.h"
#include "bench/support/variants.h"
#include "quern/conv-ukernel.h"

namespace quern::bench {

struct ConvTensors {
  explicit ConvTensors(const ConvShape& s)
      : input(RandomBuffer(s.side * s.side * s.inputs)),
        weights(RandomBuffer(s.WeightCount())),
        output(s.OutputSide() * s.OutputSide() * s.outputs) {
    block.input_height = block.input_width = s.side;
    block.kernel_height = block.kernel_width = s.kernel;
    block.stride_height = block.stride_width = s.stride;
    block.padding_top = block.padding_left = s.kernel / 2;
    block.rows = block.columns = block.output_width = s.OutputSide();
  }

  quern_conv_block block = quern_default_conv_block();
  Buffer<float> input, weights, output;
};

// Registers time(state, config, shape).
template <typename Config, typename Time>
void RegisterConv(const Config& config, const ConvShape& s, Time time) {
  benchmark::RegisterBenchmark(
      (config.name + ("/" + s.Name())).c_str(), [=](benchmark::State& state) {
        time(state, config, s);
        SetRate(state, "FLOP",
                static_cast<double>(2 * s.OutputSide() * s.OutputSide() * s.WeightCount()));
      });
}

}  // namespace quern::bench

#endif

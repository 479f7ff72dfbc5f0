#ifndef QUERN_TEST_TESTERS_DEPTHWISE_CONV_H
#define QUERN_TEST_TESTERS_DEPTHWISE_CONV_H

#include "quern/conv-ukernel.h"
#include "test/testers/conv-block.h"

namespace quern::test {

inline void TestDepthwiseConv(const quern_f32_depthwise_conv_config& config,
                              const quern_conv_block& outputs, size_t channels, uint64_t seed,
                              bool has_nan = false) {
  SCOPED_TRACE(testing::Message() << channels << " channels, seed " << seed);
  ConvProblem p(outputs, channels, channels, seed, true);
  if (has_nan) {
    p.Pixel(1, 4)[channels - 1] = NAN;
  }
  const size_t height = p.block.kernel_height;
  const size_t width = p.block.kernel_width;
  // Against the guard before it, the packed weights start off any vector's alignment.
  const size_t skew = p.guard == Guard::kBefore ? 1 : 0;
  const GuardedBuffer<float> memory(skew + config.packed_count(channels, height, width), p.guard);
  float* packed = memory.data() + skew;
  config.pack(channels, height, width, p.weights.data(), p.n_stride, p.tap_stride, packed);
  p.CheckWholeAndInParts([&](const quern_conv_block& block) {
    config.ukernel(&block, channels, p.input.data(), p.row_stride, p.pixel_stride, packed,
                   p.output.data(), p.output_stride, p.epilogue());
  });
}

}  // namespace quern::test

#endif

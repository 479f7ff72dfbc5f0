#ifndef QUERN_TEST_TESTERS_INDIRECT_CONV_H
#define QUERN_TEST_TESTERS_INDIRECT_CONV_H

#include "quern/conv-ukernel.h"
#include "test/testers/conv-block.h"

namespace quern::test {

inline void TestIndirectConv(const quern_f32_indirect_conv_config& config, ConvProblem& p) {
  SCOPED_TRACE(testing::Message() << p.k << " to " << p.n << " channels");
  const size_t height = p.block.kernel_height;
  const size_t width = p.block.kernel_width;
  // Against the guard before it, the packed weights start off any vector's alignment.
  const size_t skew = p.guard == Guard::kBefore ? 1 : 0;
  const GuardedBuffer<float> memory(skew + config.packed_count(p.n, p.k, height, width), p.guard);
  float* packed = memory.data() + skew;
  config.pack(p.n, p.k, height, width, p.weights.data(), p.n_stride, p.k_stride, p.tap_stride,
              packed);
  p.CheckWholeAndInParts([&](const quern_conv_block& block) {
    config.ukernel(&block, p.n, p.k, p.input.data(), p.row_stride, p.pixel_stride, packed,
                   p.output.data(), p.output_stride, p.epilogue());
  });
}

}  // namespace quern::test

#endif

#ifndef QUERN_TEST_TESTERS_TRANSPOSE_H
#define QUERN_TEST_TESTERS_TRANSPOSE_H

#include <gtest/gtest.h>

#include "src/ukernels/elementwise/f32_transpose/transpose.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class TransposeMicrokernelTester {
  QUERN_SETTER(size_t, rows, 1)
  QUERN_SETTER(size_t, columns, 1)
  // Elements between the rows of the input, and of the output.
  QUERN_SETTER(size_t, row_gap, 0)

  void Test(const quern_f32_transpose_config& config) const {
    SCOPED_TRACE(testing::Message() << rows_ << " x " << columns_);
    const size_t input_stride = columns_ + row_gap_;
    const size_t stride = rows_ + row_gap_;
    for (const Guard guard : kBothGuards) {
      // Some of these overflow f16.
      const GuardedBuffer<float> input(Random(rows_).Floats(Span(rows_, columns_), -7e4f, 7e4f),
                                       guard);
      const GuardedBuffer<float> f32(Span(columns_, rows_), guard);
      const GuardedBuffer<uint16_t> f16(f32.size(), guard);
      config.ukernel(rows_, columns_, input.data(), input_stride, f32.data(), stride, false);
      config.ukernel(rows_, columns_, input.data(), input_stride, f16.data(), stride, true);
      for (size_t at = 0; at < f32.size(); at++) {
        if (at % stride < rows_) {
          const float value = input[at % stride * input_stride + at / stride];
          ASSERT_EQ(f32[at], value);
          ASSERT_EQ(f16[at], kF16.Encode(value));
        } else {
          ASSERT_TRUE(f32.Untouched(at, at + 1) && f16.Untouched(at, at + 1));
        }
      }
    }
  }

 private:
  size_t Span(size_t lines, size_t length) const {
    return lines * length == 0 ? 0 : lines * (length + row_gap_) - row_gap_;
  }
};

}  // namespace quern::test

#endif

#ifndef QUERN_TEST_TESTERS_SOFTMAX_H
#define QUERN_TEST_TESTERS_SOFTMAX_H

#include "quern/softmax.h"
#include "test/testers/rows.h"

namespace quern::test {

inline void TestSoftmax(const quern_f32_softmax_config& config, const Rows& x) {
  const auto call = [&](size_t rows, auto... buffers) {
    config.ukernel(rows, x[0].size(), buffers...);
  };
  TestRows(x, call, ReferenceSoftmax);
}

// A peak in each lane, and then a tail so faint that a running sum in f32 would drop every block of
// it. The row is long, so its one result that shows this is checked by the formula.
inline void TestSoftmaxKeepsAFaintTail(const quern_f32_softmax_config& config, size_t lanes,
                                       size_t tile) {
  const size_t block = 16 * tile, count = block * 128 * 32;
  // A lane's weights in a block come to 0.8 of half an ULP of 1.
  const float faint =
      std::log(0.8F * 0x1p-24F * static_cast<float>(lanes) / static_cast<float>(block));
  std::vector<float> row(count, faint);
  std::fill_n(row.begin(), lanes, 0.0F);
  config.ukernel(1, count, row.data(), count, row.data(), count);
  const double tail = static_cast<double>(count - lanes) * std::exp(double{faint});
  const double expected = 1 / (static_cast<double>(lanes) + tail);
  EXPECT_NEAR(row[0], expected, 64 * 0x1p-24 * expected);
}

}  // namespace quern::test

#endif

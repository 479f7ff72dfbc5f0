// Tensors that are some of the channels of wider ones.
#ifndef QUERN_TEST_SUPPORT_SLICES_H
#define QUERN_TEST_SUPPORT_SLICES_H

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace quern::test {

// Dense pixels, moved `stride` apart with NaN between. A stride of 0 leaves them.
inline std::vector<float> Spread(const std::vector<float>& dense, size_t channels, size_t stride) {
  if (stride == 0 || dense.empty()) {
    return dense;
  }
  std::vector<float> spread((dense.size() / channels - 1) * stride + channels, NAN);
  for (size_t i = 0; i < dense.size(); i++) {
    spread[i / channels * stride + i % channels] = dense[i];
  }
  return spread;
}

// The reverse. It fails the test unless the gaps still hold NaN.
inline std::vector<float> Gather(const std::vector<float>& spread, size_t channels, size_t stride) {
  std::vector<float> dense;
  size_t written_gaps = 0;
  for (size_t i = 0; i < spread.size(); i++) {
    if (stride == 0 || i % stride < channels) {
      dense.push_back(spread[i]);
    } else {
      written_gaps += !std::isnan(spread[i]);
    }
  }
  EXPECT_EQ(written_gaps, 0U);
  return dense;
}

}  // namespace quern::test

#endif

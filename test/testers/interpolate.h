#ifndef QUERN_TEST_TESTERS_INTERPOLATE_H
#define QUERN_TEST_TESTERS_INTERPOLATE_H

#include "src/ukernels/channelwise/f32_interpolate/interpolate.h"
#include "test/testers/rows.h"

namespace quern::test {

inline void TestInterpolate(const quern_f32_interpolate_config& config, size_t channels,
                            Guard guard) {
  const Rows x = RandomRows(3, channels);
  const StridedRows input(x, 1, guard);
  const size_t stride = input.stride();
  const GuardedBuffer<quern_neighbours> neighbours(
      {{2 * stride, 0, 0.25f, 0.75f}, {0, stride, 1, 0}, {stride, 2 * stride, 0.9f, 0.1f}}, guard);
  const StridedRows picked(3, channels, 2, guard);
  const StridedRows blended(3, channels, 2, guard);
  config.pick(3, channels, input.data(), neighbours.data(), picked.data(), picked.stride());
  config.blend(3, channels, input.data(), neighbours.data(), blended.data(), blended.stride());
  ASSERT_TRUE(picked.GapsAreUntouched() && blended.GapsAreUntouched());
  for (size_t i = 0; i < 3; i++) {
    const quern_neighbours& n = neighbours[i];
    for (size_t c = 0; c < channels; c++) {
      const double first = x[n.first / stride][c];
      const double second = x[n.second / stride][c];
      ASSERT_EQ(picked.At(i, c), first);
      ASSERT_NEAR(blended.At(i, c), first * n.first_weight + second * n.second_weight,
                  0x1p-23 * std::max(std::abs(first), std::abs(second)));
    }
  }
}

}  // namespace quern::test

#endif

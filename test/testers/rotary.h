#ifndef QUERN_TEST_TESTERS_ROTARY_H
#define QUERN_TEST_TESTERS_ROTARY_H

#include "quern/rotary.h"
#include "test/testers/rows.h"

namespace quern::test {

inline void TestRotary(const quern_f32_rotary_config& config, size_t pairs, bool interleaved) {
  const GuardedBuffer<float> cosines(Random(1).Floats(pairs));
  const GuardedBuffer<float> sines(Random(2).Floats(pairs));
  Rows x = RandomRows(3, 2 * pairs, -1e30f, 1e30f);
  if (pairs != 0) {
    x[1][pairs] = NAN;
  }
  TestRows(
      x,
      [&](size_t heads, const float* input, size_t stride, auto... output) {
        (interleaved ? config.interleaved : config.halves)(heads, pairs, input, stride,
                                                           cosines.data(), sines.data(), output...);
      },
      [&](const auto& row) {
        return ReferenceRotary(row, pairs, interleaved, cosines.data(), sines.data());
      });
}

}  // namespace quern::test

#endif

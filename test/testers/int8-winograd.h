#ifndef QUERN_TEST_TESTERS_INT8_WINOGRAD_H
#define QUERN_TEST_TESTERS_INT8_WINOGRAD_H

#include <gtest/gtest.h>

#include <numeric>

#include "src/ukernels/matmul/i8_winograd/winograd.h"
#include "test/references/int8.h"
#include "test/support/guarded-buffer.h"
#include "test/support/int8.h"

namespace quern::test {

// The two transforms, with a filter's points multiplied in between, must correlate each channel.
inline void TestInt8Winograd(const quern_i8_winograd_config& config, size_t channels) {
  constexpr size_t kRun = QUERN_INT8_WINOGRAD_RUN;
  constexpr int kFactors[4][3] = {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}};
  const size_t padded = (channels + kRun - 1) / kRun * kRun;
  Random random(channels);
  const Guard guard = kBothGuards[channels % 3 / 2];
  const RandomRequantization r(random, padded, 9);
  const std::vector<int8_t> filter = FullRangeInt8(random, 9);
  const GuardedBuffer<int8_t> input(FullRangeInt8(random, 16 * channels), guard);
  const GuardedBuffer<int16_t> points(16 * padded, guard);
  const int8_t* inputs[16];
  for (size_t i = 0; i < 16; i++) {
    inputs[i] = input.data() + i * channels;
  }
  config.transform_input(channels, inputs, points.data(), 2 * padded);

  std::vector<uint32_t> products(16 * padded), starts(padded), multipliers(padded), shifts(padded);
  for (size_t at = 0; at < products.size(); at++) {
    for (size_t tap = 0; tap < 9; tap++) {
      products[at] += points[at] * filter[tap] * kFactors[at / padded / 4][tap / 3] *
                      kFactors[at / padded % 4][tap % 3];
    }
  }
  for (size_t c = 0; c < padded; c++) {
    starts[c] = quern_start_channel(&r, c, std::accumulate(filter.begin(), filter.end(), 0), 0);
    multipliers[c] = quern_scale_channel(&r, c).multiplier;
    shifts[c] = quern_scale_channel(&r, c).shifts;
  }
  const quern_channel_constants constants = {starts.data(), multipliers.data(), shifts.data()};
  const quern_epilogue epilogue = quern_int8_epilogue(&r);
  const GuardedBuffer<int8_t> output(4 * channels, guard);
  int8_t* const outputs[] = {output.data(), output.data() + channels, output.data() + 2 * channels,
                             output.data() + 3 * channels};
  config.transform_output(channels, products.data(), 4 * padded, &constants, &epilogue, outputs);

  for (size_t at = 0; at < output.size(); at++) {
    const size_t pixel = at / channels, c = at % channels;
    int sum = 0;
    for (size_t tap = 0; tap < 9; tap++) {
      const int8_t value = inputs[(pixel / 2 + tap / 3) * 4 + pixel % 2 + tap % 3][c];
      sum += (value - r.input.zero_point) * filter[tap];
    }
    ASSERT_EQ(output[at], ReferenceRequantize(r, c, sum)) << channels << " channels, at " << at;
  }
}

}  // namespace quern::test

#endif

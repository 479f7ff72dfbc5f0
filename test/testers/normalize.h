#ifndef QUERN_TEST_TESTERS_NORMALIZE_H
#define QUERN_TEST_TESTERS_NORMALIZE_H

#include <gtest/gtest.h>

#include <vector>

#include "src/ukernels/image/u8_normalize/normalize.h"
#include "test/references/resize.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class NormalizeMicrokernelTester {
  QUERN_SETTER(size_t, batch, 1)
  QUERN_SETTER(size_t, channels, 1)

  // ImageNet's constants must be exact, or preprocessing would fall back on its tables.
  void Test(const quern_u8_normalize_config& config) const {
    const float mean[4] = {0.485f, 0.456f, 0.406f, 0.5f};
    const float deviation[4] = {0.229f, 0.224f, 0.225f, 0.5f};
    quern_normalization normalization;
    quern_pack_normalization(channels_, 255, mean, deviation, &normalization);
    const Guard guard = kBothGuards[channels_ % 2];
    const GuardedBuffer<uint8_t> input(batch_, guard);
    std::vector<float> expected(batch_);
    for (size_t i = 0; i < batch_; i++) {
      input[i] = static_cast<uint8_t>(i / channels_ * 77 + i % channels_ + batch_);
      expected[i] =
          ReferenceNormalize(input[i], 255, mean[i % channels_], deviation[i % channels_]);
    }
    const GuardedBuffer<float> output(batch_, guard);
    config.ukernel(batch_, input.data(), output.data(), &normalization);
    ASSERT_EQ(output.ToVector(), expected) << batch_ << " of " << channels_ << " channels";
  }

  void TestGrey(const quern_u8_normalize_config& config) const {
    const GuardedBuffer<uint8_t> planes(Random(batch_).Integers<uint8_t>(3 * batch_));
    uint8_t* blue = planes.data() + 2 * batch_;
    std::vector<uint8_t> expected = planes.ToVector();
    for (size_t i = 0; i < batch_; i++) {
      expected[2 * batch_ + i] = ReferenceGrey(planes[i], planes[batch_ + i], blue[i]);
    }
    config.to_grey(batch_, planes.data(), planes.data() + batch_, blue, blue);
    ASSERT_EQ(planes.ToVector(), expected);
  }

  void TestYuv(const quern_u8_normalize_config& config) const {
    Random random(batch_);
    const Guard guard = kBothGuards[batch_ / 2 % 2];
    const GuardedBuffer<uint8_t> y(random.Integers<uint8_t>(batch_), guard);
    const GuardedBuffer<uint8_t> u(random.Integers<uint8_t>((batch_ + 1) / 2), guard);
    const GuardedBuffer<uint8_t> v(random.Integers<uint8_t>(u.size()), guard);
    const quern_yuv_weights w = {16, 1234567, 1876543, -345679, -876541, 2600001};
    const GuardedBuffer<uint8_t> planes(3 * batch_ + 2, guard);
    std::vector<uint8_t> expected = planes.ToVector();
    for (size_t i = 0; i < batch_; i++) {
      const int64_t blue = u[i / 2] - 128, red = v[i / 2] - 128;
      const int64_t luma = int64_t{std::max(y[i] - w.black, 0)} * w.luma;
      const int64_t chroma[] = {red * w.red_v, blue * w.green_u + red * w.green_v, blue * w.blue_u};
      for (size_t c = 0; c < 3; c++) {
        expected[c * (batch_ + 1) + i] = RoundToPixel(4 * (luma + chroma[c]));
      }
    }
    config.from_yuv(batch_, y.data(), u.data(), v.data(), &w, planes.data(), batch_ + 1);
    ASSERT_EQ(planes.ToVector(), expected) << batch_;
  }
};

}  // namespace quern::test

#endif

#ifndef QUERN_TEST_TESTERS_SIGNAL_H
#define QUERN_TEST_TESTERS_SIGNAL_H

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "src/ukernels/audio/f32_signal/signal.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class SignalMicrokernelTester {
  QUERN_SETTER(size_t, count, 1)
  QUERN_SETTER(Guard, guard, Guard::kAfter)

  void TestConversions(const quern_f32_signal_config& config) const {
    const GuardedBuffer<int16_t> integers(Random(count_).Integers<int16_t>(count_), guard_);
    const GuardedBuffer<uint16_t> halves(Random(count_).Integers<uint16_t>(count_), guard_);
    const GuardedBuffer<float> y(count_, guard_);
    config.from_i16(count_, integers.data(), 0.3f, y.data());
    ExpectEach(y, [&](size_t i) { return integers[i] * 0.3f; });
    config.from_f16(count_, halves.data(), y.data());
    ExpectEach(y, [&](size_t i) { return kF16.Decode(halves[i]); });
  }

  void TestArithmetic(const quern_f32_signal_config& config) const {
    const GuardedBuffer<float> a(Random(1).Floats(count_), guard_);
    const GuardedBuffer<float> b(Random(2).Floats(count_), guard_);
    const GuardedBuffer<float> y(count_, guard_);
    config.add(count_, a.data(), b.data(), y.data());
    config.multiply(count_, y.data(), b.data(), y.data());
    ExpectEach(y, [&](size_t i) { return (a[i] + b[i]) * b[i]; });
    // A product with 1/2 is exact, so fusing it changes nothing.
    config.emphasize(count_, a.data(), 0.3f, 0.5f, y.data());
    ExpectEach(y, [&](size_t i) { return (a[i] - 0.3f) - 0.5f * (a[i > 0 ? i - 1 : 0] - 0.3f); });
    EXPECT_NEAR(config.sum(count_, a.data()), std::accumulate(a.begin(), a.end(), 0.0), 1e-5);
  }

  void TestClamp(const quern_f32_signal_config& config) const {
    const GuardedBuffer<float> x(Random(count_).Floats(count_, -9, -1), guard_);
    float peak = -INFINITY;
    for (size_t i = 0; i < count_; i++) {
      x[i] = i % 5 == 1 ? NAN : i % 7 == 2 ? INFINITY : x[i];
      peak = std::isfinite(x[i]) ? std::max(peak, x[i]) : peak;
    }
    EXPECT_EQ(config.peak(count_, x.data()), peak);
    const GuardedBuffer<float> y(count_, guard_);
    config.clamp(count_, x.data(), -5, 4, 0.3f, y.data());
    ExpectEach(y, [&](size_t i) { return ((x[i] < -5 ? -5 : x[i]) + 4) * 0.3f; });
    for (size_t i = 0; i < count_; i++) {
      x[i] = static_cast<float>(i);
      EXPECT_EQ(config.peak(count_, x.data()), x[i]);
    }
  }

 private:
  template <typename Expected>
  static void ExpectEach(const GuardedBuffer<float>& y, Expected expected) {
    for (size_t i = 0; i < y.size(); i++) {
      ASSERT_EQ(UlpError(y[i], expected(i)), 0) << "at " << i << " of " << y.size();
    }
  }
};

}  // namespace quern::test

#endif

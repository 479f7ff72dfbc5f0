#ifndef QUERN_TEST_TESTERS_POLYPHASE_H
#define QUERN_TEST_TESTERS_POLYPHASE_H

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "src/ukernels/audio/f32_polyphase/polyphase.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class PolyphaseMicrokernelTester {
  QUERN_SETTER(size_t, count, 27)
  QUERN_SETTER(size_t, taps, 21)
  QUERN_SETTER(size_t, period, 11)
  QUERN_SETTER(size_t, phase, 3)
  QUERN_SETTER(bool, shared, false)

  void Test(const quern_f32_polyphase_config& config) const {
    SCOPED_TRACE(testing::Message() << count_ << " outputs of " << taps_ << " taps, from phase "
                                    << phase_ << " of " << period_);
    for (const Guard guard : kBothGuards) {
      TestAgainst(config, guard);
    }
  }

 private:
  static constexpr size_t kPeriodSamples = 29;

  size_t Start(size_t index) const { return index * kPeriodSamples / period_; }

  void TestAgainst(const quern_f32_polyphase_config& config, Guard guard) const {
    Random random(count_ + taps_);
    const std::vector<float> filters = random.Floats(period_ * taps_);
    const auto filter = [&](size_t i) { return &filters[shared_ ? 0 : i % period_ * taps_]; };
    const GuardedBuffer<uint32_t> starts(period_ + config.tile, guard);
    for (size_t i = 0; i < starts.size(); i++) {
      starts[i] = static_cast<uint32_t>(Start(i));
    }
    const size_t rows = shared_ ? 1 : starts.size();
    const size_t vectors = (taps_ + config.lanes - 1) / config.lanes;
    const GuardedBuffer<float> weights(rows * vectors * config.lanes, guard);
    for (size_t row = 0; row < rows; row++) {
      config.pack(taps_, rows, row, filter(row), weights.data());
    }
    const quern_polyphase_bank bank = {taps_,   period_, kPeriodSamples, starts.data(),
                                       shared_, rows,    weights.data()};
    const size_t span = count_ == 0 ? 0 : Start(phase_ + count_ - 1) - Start(phase_) + taps_;
    const GuardedBuffer<float> input(random.Floats(span), guard);
    const GuardedBuffer<float> output(count_, guard);
    config.ukernel(&bank, phase_, count_, input.data(), output.data());

    for (size_t j = 0; j < count_; j++) {
      const float* window = &input[Start(phase_ + j) - Start(phase_)];
      double sum = 0;
      for (size_t i = 0; i < taps_; i++) {
        sum += double{window[i]} * filter(phase_ + j)[i];
      }
      ASSERT_NEAR(output[j], sum, 4e-6) << "at " << j;
      float alone = NAN;
      config.ukernel(&bank, (phase_ + j) % period_, 1, window, &alone);
      ASSERT_EQ(alone, output[j]) << "at " << j;
    }
  }
};

}  // namespace quern::test

#endif

#ifndef QUERN_TEST_TESTERS_RFFT_H
#define QUERN_TEST_TESTERS_RFFT_H

#include <gtest/gtest.h>

#include <vector>

#include "src/ukernels/audio/f32_rfft/rfft.h"
#include "test/references/spectrum.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

// Tests each path that the plan has, in both directions.
class RfftMicrokernelTester {
  QUERN_SETTER(size_t, size, 2)
  QUERN_SETTER(size_t, frames, 1)
  // Samples at the end of a frame that are not given.
  QUERN_SETTER(size_t, missing, 0)
  QUERN_SETTER(quern_spectrum, form, quern_spectrum_complex)

  void Test(const quern_f32_rfft_config& config) const {
    SCOPED_TRACE(testing::Message() << frames_ << " x " << size_ << " less " << missing_);
    const Guard guard = kBothGuards[(frames_ + missing_ + size_ / 2) % 2];
    quern_rfft_plan plan;
    const GuardedBuffer<char> tables(quern_shape_rfft_plan(&config, size_, &plan), guard);
    quern_fill_rfft_plan(&plan, tables.data());
    std::vector<float> window = Random(size_).Floats(size_, 0.5f, 1);
    window.resize(size_ + QUERN_WINDOW_PADDING);
    for (const bool in_lanes : {true, false}) {
      if ((in_lanes ? plan.whole : plan.row).size != 0) {
        const GuardedBuffer<float> scratch(plan.scratch_count, guard);
        const Setup setup = {plan, in_lanes, guard, GuardedBuffer<float>(window), scratch.data()};
        TestForward(setup);
        if (missing_ == 0 && form_ == quern_spectrum_complex) {
          TestInverse(setup);
        }
      }
    }
  }

 private:
  // A lookahead may lie beyond every object.
  static constexpr quern_lookahead kAhead = {64, 0, 128, 192};

  struct Setup {
    const quern_rfft_plan& plan;
    bool in_lanes;
    Guard guard;
    GuardedBuffer<float> window;
    float* scratch;
  };

  static void ExpectClose(const float* actual, const reference::Doubles& expected) {
    const std::vector<float> values(actual, actual + expected.size());
    EXPECT_LE(PeakRelativeError(values, expected), 1e-6);
  }

  void TestForward(const Setup& setup) const {
    const quern_f32_rfft_config& config = *setup.plan.config;
    const size_t length = size_ - missing_;
    const bool is_complex = form_ == quern_spectrum_complex;
    const size_t values = is_complex ? size_ + 2 : size_ / 2 + 1;
    const size_t count = setup.in_lanes ? frames_ : 1;
    const GuardedBuffer<float> input(Random(length).Floats(count * length), setup.guard);
    const GuardedBuffer<float> output(count * values, setup.guard);
    if (setup.in_lanes) {
      const quern_frames frames = {count, input.data(), length, length, setup.window.data()};
      config.forward_lanes(&setup.plan, &frames, form_, setup.scratch, &kAhead);
      config.store_lanes(count, values, setup.scratch, (is_complex ? 1 : 2) * config.lanes, nullptr,
                         output.data(), values, kAhead.store);
    } else {
      config.forward_one(&setup.plan, input.data(), length, setup.window.data(), form_,
                         output.data(), setup.scratch);
    }
    for (size_t f = 0; f < count; f++) {
      reference::Doubles frame(size_);
      for (size_t n = 0; n < length; n++) {
        frame[n] = double{input[f * length + n]} * setup.window[n];
      }
      ExpectClose(&output[f * values], reference::Rfft(frame, form_));
    }
  }

  void TestInverse(const Setup& setup) const {
    const quern_f32_rfft_config& config = *setup.plan.config;
    const size_t count = setup.in_lanes ? frames_ : 1;
    const GuardedBuffer<float> input(Random(size_).Floats(count * (size_ + 2)), setup.guard);
    const GuardedBuffer<float> output(count * size_, setup.guard);
    if (setup.in_lanes) {
      config.inverse_lanes(&setup.plan, count, input.data(), size_ + 2, setup.scratch, &kAhead);
      config.store_lanes(count, size_, setup.scratch, config.lanes, setup.window.data(),
                         output.data(), size_, kAhead.store);
    } else {
      config.inverse_one(&setup.plan, input.data(), setup.window.data(), output.data(),
                         setup.scratch);
    }
    for (size_t f = 0; f < count; f++) {
      reference::Doubles frame = reference::Irfft(size_, &input[f * (size_ + 2)]);
      for (size_t n = 0; n < size_; n++) {
        frame[n] *= setup.window[n] * (size_ / 2.0);
      }
      ExpectClose(&output[f * size_], frame);
    }
  }
};

}  // namespace quern::test

#endif

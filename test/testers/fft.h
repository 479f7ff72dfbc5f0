#ifndef QUERN_TEST_TESTERS_FFT_H
#define QUERN_TEST_TESTERS_FFT_H

#include <gtest/gtest.h>

#include "quern/fft-ukernel.h"
#include "test/references/spectrum.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"

namespace quern::test {

class FftTester {
 public:
  // The plan and the scratch start off any alignment, and the plan is made over NaN.
  FftTester(const quern_f32_fft_config& config, bool is_complex, size_t size, double bound)
      : config_(config),
        is_complex_(is_complex),
        size_(size),
        bound_(bound),
        guard_(kBothGuards[size % 2]),
        plan_(1 + config.plan_size(size), guard_),
        scratch_(1 + config.scratch_size(size), guard_) {
    config.plan(size, plan_.data() + 1, scratch_.data() + 1);
  }

  // Both directions. With `nan`, the first frame holds one.
  void Test(size_t frames, bool nan = false) const {
    SCOPED_TRACE(testing::Message() << frames << " frames of " << size_);
    TestDirection(frames, false, nan);
    TestDirection(frames, true, nan);
  }

 private:
  size_t Floats(bool is_spectrum) const {
    return is_complex_ ? 2 * size_ : is_spectrum ? size_ / 2 * 2 + 2 : size_;
  }

  void TestDirection(size_t frames, bool inverse, bool nan) const {
    const size_t input_count = Floats(inverse);
    const size_t output_count = Floats(!inverse);
    // Inputs overlap, and outputs have gaps.
    const size_t input_stride = input_count / 2 + 1;
    const size_t output_stride = output_count + 1;
    const GuardedBuffer<float> input(
        Random(size_).Floats(frames == 0 ? 0 : (frames - 1) * input_stride + input_count), guard_);
    const GuardedBuffer<float> output(frames == 0 ? 0 : frames * output_stride - 1, guard_);
    if (nan) {
      input[0] = NAN;
    }
    std::fill(scratch_.begin(), scratch_.end(), 0xFF);
    (inverse ? config_.inverse : config_.forward)(frames, input.data(), input_stride,
                                                  plan_.data() + 1, output.data(), output_stride,
                                                  scratch_.data() + 1);
    for (size_t i = 0; i < frames; i++) {
      const float* from = &input[i * input_stride];
      const float* to = &output[i * output_stride];
      if (nan && i == 0) {
        ASSERT_TRUE(std::isnan(to[0]));
        continue;
      }
      const reference::Doubles frame(from, from + input_count);
      const reference::Doubles expected = is_complex_ ? reference::Fft(frame, inverse)
                                          : inverse   ? reference::Irfft(size_, from)
                                                      : reference::Rfft(frame);
      ASSERT_LT(PeakRelativeError(std::vector<float>(to, to + output_count), expected), bound_)
          << "frame " << i << (inverse ? ", inverse" : "");
      ASSERT_TRUE(i == 0 || output.Untouched(i * output_stride - 1, i * output_stride));
    }
  }

  const quern_f32_fft_config& config_;
  bool is_complex_;
  size_t size_;
  double bound_;
  Guard guard_;
  GuardedBuffer<uint8_t> plan_, scratch_;
};

}  // namespace quern::test

#endif

#ifndef QUERN_TEST_TESTERS_RFFT_H
#define QUERN_TEST_TESTERS_RFFT_H

#include <gtest/gtest.h>

#include <vector>

#include "src/ukernels/audio/f32_rfft/plan.h"
#include "test/references/spectrum.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

// Tests each path that the size has, in both directions.
class RfftMicrokernelTester {
  QUERN_SETTER(size_t, size, 2)
  QUERN_SETTER(size_t, frames, 1)
  // Floats at the end of a frame that are not given.
  QUERN_SETTER(size_t, missing, 0)
  QUERN_SETTER(bool, windowed, true)
  QUERN_SETTER(bool, is_complex, false)
  QUERN_SETTER(quern_spectrum, form, quern_spectrum_complex)

  void Test(const quern_f32_rfft_config& config) const {
    SCOPED_TRACE(testing::Message() << frames_ << " x " << size_ << " less " << missing_);
    quern_lanes_fft lanes = quern_shape_lanes_fft(&config, size_, is_complex_);
    quern_matrix_fft matrix = quern_shape_matrix_fft(&config, size_, is_complex_);
    ASSERT_TRUE(std::isfinite(lanes.cost) || std::isfinite(matrix.cost));
    if (std::isfinite(lanes.cost)) {
      const GuardedBuffer<char> tables(lanes.table_size, Side());
      quern_fill_lanes_fft(&lanes, tables.data());
      TestLanes(lanes);
    }
    if (std::isfinite(matrix.cost)) {
      const GuardedBuffer<char> tables(matrix.table_size, Side());
      quern_fill_matrix_fft(&matrix, tables.data());
      is_complex_ ? TestComplexMatrix(matrix) : TestRealMatrix(matrix);
    }
  }

  // The three products, of `size` elements.
  void TestProducts(const quern_f32_rfft_config& config) const {
    SCOPED_TRACE(size_);
    const GuardedBuffer<float> window = Padded(size_);
    const GuardedBuffer<float> factors = Padded(2 * size_);
    const GuardedBuffer<float> reals(Random(1).Floats(size_), Side());
    const GuardedBuffer<float> pairs(Random(2).Floats(2 * size_), Side());
    reference::Complexes modulated, multiplied, conjugated;
    reference::Doubles demodulated;
    for (size_t i = 0; i < size_; i++) {
      const std::complex<double> factor(factors[2 * i], factors[2 * i + 1]);
      const std::complex<double> value(pairs[2 * i], pairs[2 * i + 1]);
      const double weight = windowed_ ? window[i] : 1;
      modulated.push_back(reals[i] * weight * factor);
      multiplied.push_back(value * factor);
      conjugated.push_back(value * std::conj(factor));
      demodulated.push_back(conjugated.back().real() * weight);
    }
    const GuardedBuffer<float> two_each(2 * size_, Side());
    const GuardedBuffer<float> one_each(size_, Side());
    config.modulate(size_, reals.data(), Given(window), factors.data(), two_each.data());
    ExpectClose(two_each.data(), reference::InForm(modulated));
    config.demodulate(size_, pairs.data(), factors.data(), Given(window), one_each.data());
    ExpectClose(one_each.data(), demodulated);
    float* output = (form_ == quern_spectrum_complex ? two_each : one_each).data();
    for (const bool conjugate : {false, true}) {
      config.multiply(size_, pairs.data(), factors.data(), conjugate, form_, output);
      ExpectClose(output, reference::InForm(conjugate ? conjugated : multiplied, form_));
    }
  }

 private:
  // These may lie beyond every object.
  static constexpr quern_lookahead kAhead = {64, 0, 128, 192};
  static constexpr quern_next_frame kNext = {64, 0};

  Guard Side() const { return kBothGuards[(frames_ + missing_ + size_ / 2) % 2]; }
  size_t FrameFloats() const { return (is_complex_ ? 2 : 1) * size_; }
  size_t SpectrumFloats() const {
    return is_complex_ ? 2 * size_ : (size_ / 2 + 1) * (form_ == quern_spectrum_complex ? 2 : 1);
  }
  bool HasInverse() const { return missing_ == 0 && form_ == quern_spectrum_complex; }
  const float* Given(const GuardedBuffer<float>& window) const {
    return windowed_ ? window.data() : nullptr;
  }

  static GuardedBuffer<float> Padded(size_t count) {
    std::vector<float> values = Random(count).Floats(count, 0.5f, 1);
    values.resize(count + QUERN_WINDOW_PADDING);
    return GuardedBuffer<float>(values);
  }

  static void ExpectClose(const float* actual, const reference::Doubles& expected) {
    const std::vector<float> values(actual, actual + expected.size());
    EXPECT_LE(PeakRelativeError(values, expected), 1e-6);
  }

  reference::Doubles Frame(const float* input, const float* window) const {
    reference::Doubles frame(FrameFloats());
    for (size_t n = 0; n < frame.size() - missing_; n++) {
      frame[n] = double{input[n]} * (window != nullptr ? window[n] : 1);
    }
    return frame;
  }

  reference::Doubles Inverse(const float* spectrum, const float* window, double scale) const {
    reference::Doubles frame = reference::Irfft(size_, spectrum);
    for (size_t n = 0; n < size_; n++) {
      frame[n] *= (window != nullptr ? window[n] : 1) * scale;
    }
    return frame;
  }

  // With NaN in the imaginary parts that count for nothing.
  GuardedBuffer<float> Spectra(size_t count) const {
    std::vector<float> values = Random(size_).Floats(count * SpectrumFloats());
    for (size_t i = 0; i < values.size(); i += SpectrumFloats()) {
      values[i + 1] = values[i + (size_ % 2 == 0 ? size_ + 1 : 1)] = NAN;
    }
    return GuardedBuffer<float>(values, Side());
  }

  void TestLanes(const quern_lanes_fft& plan) const {
    const quern_f32_rfft_config& config = *plan.config;
    const size_t length = FrameFloats() - missing_;
    const size_t values = SpectrumFloats();
    const GuardedBuffer<float> window = Padded(FrameFloats());
    const GuardedBuffer<float> block(plan.scratch_count, Side());
    const GuardedBuffer<float> input(Random(length).Floats(frames_ * length), Side());
    const GuardedBuffer<float> output(frames_ * values, Side());
    const quern_frames frames = {frames_, input.data(), length, length, Given(window)};
    config.forward_lanes(&plan, &frames, form_, block.data(), &kAhead);
    config.store_lanes(frames_, values, block.data(),
                       (form_ == quern_spectrum_complex ? 1 : 2) * config.lanes, nullptr,
                       output.data(), values, kAhead.store);
    for (size_t f = 0; f < frames_; f++) {
      const reference::Doubles frame = Frame(&input[f * length], Given(window));
      ExpectClose(&output[f * values],
                  is_complex_ ? reference::Fft(frame, false) : reference::Rfft(frame, form_));
    }
    if (is_complex_ || !HasInverse()) {
      return;
    }
    const GuardedBuffer<float> spectra = Spectra(frames_);
    config.inverse_lanes(&plan, frames_, spectra.data(), values, block.data(), &kAhead);
    config.store_lanes(frames_, size_, block.data(), (1 + size_ % 2) * config.lanes, Given(window),
                       input.data(), size_, kAhead.store);
    for (size_t f = 0; f < frames_; f++) {
      ExpectClose(&input[f * size_], Inverse(&spectra[f * values], Given(window), size_ / 2.0));
    }
  }

  void TestRealMatrix(const quern_matrix_fft& plan) const {
    const GuardedBuffer<float> window = Padded(size_);
    const GuardedBuffer<float> input(Random(size_).Floats(size_ - missing_), Side());
    const GuardedBuffer<float> output(SpectrumFloats(), Side());
    const GuardedBuffer<float> scratch(std::vector<float>(plan.scratch_count, NAN), Side());
    plan.config->forward_one(&plan, input.data(), size_ - missing_, Given(window), form_,
                             output.data(), scratch.data(), &kNext);
    ExpectClose(output.data(), reference::Rfft(Frame(input.data(), Given(window)), form_));
    if (HasInverse()) {
      const GuardedBuffer<float> spectrum = Spectra(1);
      std::fill_n(scratch.data(), plan.scratch_count, NAN);
      plan.config->inverse_one(&plan, spectrum.data(), Given(window), input.data(), scratch.data(),
                               &kNext);
      ExpectClose(input.data(),
                  Inverse(spectrum.data(), Given(window), windowed_ ? size_ / 2.0 : 1));
    }
  }

  void TestComplexMatrix(const quern_matrix_fft& plan) const {
    const GuardedBuffer<float> input(Random(size_).Floats(2 * size_ - missing_), Side());
    const GuardedBuffer<float> output(2 * size_, Side());
    const GuardedBuffer<float> scratch(std::vector<float>(plan.scratch_count, NAN), Side());
    for (const bool inverse : {false, true}) {
      plan.config->complex_one(&plan, input.data(), 2 * size_ - missing_, inverse,
                               inverse ? 1.0f / size_ : 1, output.data(), scratch.data(), &kNext);
      ExpectClose(output.data(), reference::Fft(Frame(input.data(), nullptr), inverse));
    }
  }
};

}  // namespace quern::test

#endif

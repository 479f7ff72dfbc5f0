#ifndef QUERN_TEST_TESTERS_MICRO_FRONTEND_H
#define QUERN_TEST_TESTERS_MICRO_FRONTEND_H

#include <gtest/gtest.h>

#include <vector>

#include "src/ukernels/audio/i16_micro_frontend/stages.h"
#include "test/references/micro-frontend.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class MicroFrontendMicrokernelTester {
  using Config = quern_i16_micro_frontend_config;
  using Words = std::vector<uint32_t>;

  QUERN_SETTER(size_t, fft_size, 128)
  QUERN_SETTER(size_t, window_length, 101)
  // Scales the samples down, or is the stage's own shift.
  QUERN_SETTER(int, shift, 0)
  QUERN_SETTER(size_t, vectors, 1)
  QUERN_SETTER(size_t, channels, 1)
  QUERN_SETTER(bool, pcan, false)

  void TestSpectrum(const Config& config) const {
    Random random(window_length_ + shift_);
    std::vector<int16_t> samples(window_length_);
    std::vector<int16_t> window(window_length_);
    for (size_t n = 0; n < window_length_; n++) {
      samples[n] = static_cast<int16_t>(static_cast<int16_t>(random.Bits()) / (1 << shift_));
      window[n] = static_cast<int16_t>(random.Between(0, 4096));
    }
    // This one is left out of the peak.
    samples[1] = INT16_MIN;
    window[1] = 4096;
    CheckSpectrum(config, samples, window);
  }

  // Square waves under a flat window, which make the butterflies wrap.
  void TestFullScaleSpectra(const Config& config) const {
    for (size_t period = 1; period <= 16; period++) {
      std::vector<int16_t> samples(fft_size_);
      for (size_t n = 0; n < fft_size_; n++) {
        samples[n] = n * period / 16 % 2 == 0 ? INT16_MIN : INT16_MAX;
      }
      CheckSpectrum(config, samples, std::vector<int16_t>(fft_size_, 4096));
    }
  }

  void TestFilterbank(const Config& config) const {
    Random random(vectors_);
    const size_t width = vectors_ * config.lanes;
    Words energy(width + 20);
    Words starts(3 * config.lanes);
    Words weights(starts.size() * width);
    std::generate(energy.begin(), energy.end(),
                  [&] { return random.Between(0, (1 << 30) / width - 1); });
    std::generate(starts.begin(), starts.end(), [&] { return random.Between(0, 20); });
    std::generate(weights.begin(), weights.end(), [&] { return random.Between(0, 4096); });
    CheckFilterbank(config, energy, starts, weights);
  }

  // Sums on both sides of each point where the root steps, at every magnitude.
  void TestRoots(const Config& config) const {
    Random random(vectors_);
    const size_t width = vectors_ * config.lanes;
    Words energy;
    Words starts;
    Words weights;
    for (size_t i = 0; i < 208; i++) {
      const uint64_t root = i < 16   ? i
                            : i < 20 ? 65536 + 18 - i
                                     : random.Bits() >> random.Between(11, 27);
      for (const uint64_t sum :
           {root * root - (root != 0), root * root, root * root + root, root * root + root + 1}) {
        starts.push_back(energy.size());
        const uint32_t part = random.Between(0, sum / 4096);
        energy.insert(energy.end(), {part, static_cast<uint32_t>(sum / 4096 - part),
                                     static_cast<uint32_t>(sum % 4096)});
        weights.insert(weights.end(), {4096, 4096, 1});
        weights.resize(starts.size() * width);
      }
    }
    energy.resize(starts.back() + width);
    CheckFilterbank(config, energy, starts, weights);
  }

  void TestDenoise(const Config& config) const {
    Random random(channels_);
    const auto share = [&] { return random.Pick<uint32_t>({0, 16384, random.Bits() % 16384}); };
    const auto any_size = [&] { return random.Bits() >> random.Between(0, 31); };
    quern_micro_denoiser denoiser = {{share(), share()}, share(), shift_, pcan_, 31 - shift_,
                                     shift_ % 3,         12345,   {},     {}};
    for (size_t i = 0; i < 32; i++) {
      denoiser.gain_constants[i] = random.Between(0, 32767);
      denoiser.gain_slopes[i] = random.Bits();
    }
    const size_t padded = (channels_ + config.lanes - 1) / config.lanes * config.lanes;
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<uint32_t> levels(padded, guard);
      const GuardedBuffer<uint32_t> signal(padded, guard);
      std::generate(levels.begin(), levels.end(), any_size);
      std::generate(signal.begin(), signal.end(), any_size);
      micro::Integers expected_levels(levels.begin(), levels.end());
      const Words input = signal.ToVector();
      config.denoise(&denoiser, channels_, levels.data(), signal.data());
      for (size_t c = 0; c < channels_; c++) {
        ASSERT_EQ(signal[c], Denoised(denoiser, c, input[c], expected_levels[c])) << c;
        ASSERT_EQ(levels[c], expected_levels[c]) << c;
      }
    }
  }

 private:
  static int64_t Denoised(const quern_micro_denoiser& denoiser, size_t channel, int64_t y,
                          int64_t& level) {
    y = micro::ReferenceSubtraction(y, denoiser.smoothing_bits, denoiser.rates[channel % 2],
                                    denoiser.keep, level);
    if (denoiser.pcan) {
      int64_t gain = denoiser.silent_gain;
      if (level != 0) {
        const int octave = micro::Digits(level) - 1;
        const uint32_t slopes = denoiser.gain_slopes[octave];
        gain = micro::ReferenceGain(level, denoiser.gain_constants[octave], micro::I16(slopes),
                                    micro::I16(slopes >> 16));
      }
      y = micro::ReferenceShrink(y, gain, denoiser.snr_shift);
    }
    return y >> denoiser.output_shift;
  }

  void CheckSpectrum(const Config& config, const std::vector<int16_t>& samples,
                     const std::vector<int16_t>& window) const {
    SCOPED_TRACE(testing::Message() << window.size() << " samples in " << fft_size_);
    const micro::Spectrum expected = micro::ReferenceSpectrum(samples.data(), window, fft_size_);
    const GuardedBuffer<int16_t> twiddles(QUERN_MICRO_TWIDDLE_COUNT(fft_size_));
    config.pack_twiddles(fft_size_, twiddles.data());
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<int16_t> input(samples, guard);
      const GuardedBuffer<int16_t> coefficients(window, guard);
      const GuardedBuffer<int16_t> scratch(2 * fft_size_, guard);
      const GuardedBuffer<uint32_t> energy(fft_size_ / 2, guard);
      const quern_micro_spectrum plan = {fft_size_, window.size(), coefficients.data(),
                                         twiddles.data()};
      energy[0] = 0;
      ASSERT_EQ(config.spectrum(&plan, input.data(), scratch.data(), energy.data()),
                expected.shift);
      ASSERT_EQ(micro::Integers(energy.begin(), energy.end()), expected.energy);
    }
  }

  // `weights` is [channel][bin from its start].
  void CheckFilterbank(const Config& config, const Words& energy, const Words& starts,
                       const Words& weights) const {
    const size_t lanes = config.lanes;
    const size_t width = vectors_ * lanes;
    const GuardedBuffer<uint32_t> packed(weights.size());
    micro::Integers sums(starts.size());
    for (size_t c = 0; c < starts.size(); c++) {
      for (size_t i = 0; i < width; i++) {
        const size_t vector = c / lanes * vectors_ + i / lanes;
        packed[(vector * lanes + c % lanes) * lanes + i % lanes] = weights[c * width + i];
        sums[c] += int64_t{weights[c * width + i]} * energy[starts[c] + i];
      }
    }
    const Words vectors(starts.size() / lanes, vectors_);
    const quern_micro_filterbank bank = {vectors.size(), vectors.data(), starts.data(),
                                         packed.data()};
    const GuardedBuffer<uint32_t> signal(starts.size());
    config.filterbank(&bank, GuardedBuffer<uint32_t>(energy).data(), shift_, signal.data());
    for (size_t c = 0; c < starts.size(); c++) {
      ASSERT_EQ(signal[c], micro::ReferenceRoot(sums[c]) >> shift_) << "for " << sums[c];
    }
  }
};

}  // namespace quern::test

#endif

// The microfrontend's tables and its whole pipeline, for any options.
#ifndef QUERN_TEST_REFERENCES_MICRO_FRONTEND_PIPELINE_H
#define QUERN_TEST_REFERENCES_MICRO_FRONTEND_PIPELINE_H

#include "quern/micro-frontend.h"
#include "test/references/micro-frontend.h"
#include "test/references/vlog.h"

namespace quern::test::micro {

// Real is float, as upstream has it. In double, and with a few entries set, it gives the named
// configurations' tables on every platform.
template <typename Real>
struct Pipeline {
  struct Bin {
    size_t index, band;
    int64_t down, up;
  };

  quern_micro_frontend_options options;
  size_t hop;
  size_t fft_size = 1;
  int correction;
  std::vector<int16_t> window;
  std::vector<Bin> bins;
  bool below_nyquist;

  explicit Pipeline(const quern_micro_frontend_options& o)
      : options(o),
        hop(o.hop_ms * o.sample_rate / 1000),
        window(o.window_ms * o.sample_rate / 1000) {
    while (fft_size < window.size()) {
      fft_size *= 2;
    }
    correction = Digits(static_cast<int64_t>(fft_size)) - 7;
    const Real half = 0.5;
    const auto q12 = [&](Real x) { return static_cast<int16_t>(std::floor(x * 4096 + half)); };
    const Real angle = R(M_PI) * 2 / R(window.size());
    for (size_t n = 0; n < window.size(); n++) {
      window[n] = q12(half - half * std::cos(angle * (R(n) + half)));
    }

    const auto mel = [](Real hz) { return 1127 * std::log1p(hz / 700); };
    const Real df = half * R(o.sample_rate) / R(fft_size / 2);
    const Real step = (mel(o.max_frequency) - mel(o.min_frequency)) / R(o.channels + 1);
    const auto edge = [&](size_t i) { return mel(o.min_frequency) + step * R(i); };
    auto k = static_cast<size_t>(R(1.5) + o.min_frequency / df);
    for (size_t i = 0; i <= o.channels; i++) {
      for (; mel(R(k) * df) <= edge(i + 1); k++) {
        const Real t = (edge(i + 1) - mel(R(k) * df)) / (edge(i + 1) - edge(i));
        bins.push_back({k, i, q12(t), q12(1 - t)});
      }
    }
    below_nyquist = k <= fft_size / 2;
  }

  std::vector<uint16_t> Run(const std::vector<int16_t>& samples) const {
    std::vector<uint16_t> features;
    Integers levels(options.channels);
    for (size_t start = 0; start + window.size() <= samples.size(); start += hop) {
      const Spectrum spectrum = ReferenceSpectrum(&samples[start], window, fft_size);
      // Channel c is at c + 1.
      Integers sums(options.channels + 2);
      for (const Bin& bin : bins) {
        sums[bin.band] += bin.down * spectrum.energy[bin.index];
        sums[bin.band + 1] += bin.up * spectrum.energy[bin.index];
      }
      for (size_t c = 0; c < options.channels; c++) {
        features.push_back(Feature(c, ReferenceRoot(sums[c + 1]) >> spectrum.shift, levels[c]));
      }
    }
    return features;
  }

 private:
  template <typename T>
  static Real R(T value) {
    return static_cast<Real>(value);
  }

  int64_t ExactGain(int64_t level) const {
    const Real noise = R(level) / R(Power(static_cast<int>(options.smoothing_bits) - correction));
    const Real gain = R(Power(static_cast<int>(options.pcan_gain_bits))) *
                      std::pow(noise + options.pcan_offset, -R(options.pcan_strength));
    return gain > 32767 ? 32767 : static_cast<int64_t>(std::floor(gain + R(0.5)));
  }

  int64_t Gain(int64_t level) const {
    if (level <= 2) {
      return ExactGain(level);
    }
    const int64_t x0 = Power(Digits(level) - 1);
    const int64_t y0 = ExactGain(x0);
    const int64_t y1 = ExactGain(x0 + x0 / 2);
    const int64_t y2 = ExactGain(std::min(2 * x0, Power(32) - 1));
    const int64_t linear = 4 * (y1 - y0) - (y2 - y0);
    return ReferenceGain(level, y0, I16(linear), I16(y2 - y0 - linear));
  }

  uint16_t Feature(size_t channel, int64_t y, int64_t& level) const {
    const auto q14 = [](float x) { return static_cast<int64_t>(x * 16384); };
    y = ReferenceSubtraction(y, static_cast<int>(options.smoothing_bits),
                             q14(channel % 2 == 0 ? options.even_smoothing : options.odd_smoothing),
                             q14(options.min_signal_remaining), level);
    if (options.pcan) {
      y = ReferenceShrink(y, Gain(level),
                          static_cast<int>(options.pcan_gain_bits) - correction - 12);
    }
    if (!options.log) {
      return static_cast<uint16_t>(std::min<int64_t>(y, 65535));
    }
    const int64_t x = correction < 0 ? y >> -correction : U32(y << correction);
    return x <= 1 ? 0 : ReferenceVLog(x, 0, 1U << options.log_scale_shift, true);
  }
};

}  // namespace quern::test::micro

#endif

// The Fourier transform, the STFT, its inverse, the log-mel and the MFCC, in double, from their
// definitions.
#ifndef QUERN_TEST_REFERENCES_SPECTRUM_H
#define QUERN_TEST_REFERENCES_SPECTRUM_H

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "quern/mfcc.h"

namespace quern::test::reference {

using Doubles = std::vector<double>;
using Complexes = std::vector<std::complex<double>>;

// Σ x[n]·w^(nk), summed over the classes of n mod `classes`, which are joined until one is left.
inline Complexes Dft(Complexes sums) {
  const size_t size = sums.size();
  thread_local Complexes roots;
  if (roots.size() != size) {
    roots.clear();
    for (size_t k = 0; k < size; k++) {
      roots.push_back(std::polar(1.0, -2 * M_PI * k / size));
    }
  }
  for (size_t classes = size, parts = 2; classes > 1;) {
    while (classes % parts != 0) {
      parts++;
    }
    const size_t length = size / classes;
    classes /= parts;
    // Sum k of class c is at k·classes + c.
    Complexes joined(size);
    for (size_t k = 0; k < length * parts; k++) {
      const std::complex<double>* from = &sums[k % length * parts * classes];
      for (size_t part = 0; part < parts; part++) {
        const std::complex<double> turn = roots[part * k * classes % size];
        for (size_t c = 0; c < classes; c++) {
          joined[k * classes + c] += turn * *from++;
        }
      }
    }
    sums.swap(joined);
  }
  return sums;
}

inline Doubles InForm(const Complexes& bins, quern_spectrum form = quern_spectrum_complex) {
  Doubles values;
  for (const auto& bin : bins) {
    if (form == quern_spectrum_complex) {
      values.insert(values.end(), {bin.real(), bin.imag()});
    } else {
      values.push_back(form == quern_spectrum_power ? std::norm(bin) : std::abs(bin));
    }
  }
  return values;
}

// From (real, imaginary) pairs to pairs.
inline Doubles Fft(const Doubles& pairs, bool inverse) {
  const size_t size = pairs.size() / 2;
  Complexes values(size);
  for (size_t n = 0; n < size; n++) {
    values[inverse ? (size - n) % size : n] =
        std::complex(pairs[2 * n], pairs[2 * n + 1]) / (inverse ? size : 1.0);
  }
  return InForm(Dft(values));
}

inline Doubles Rfft(const Doubles& frame, quern_spectrum form = quern_spectrum_complex) {
  Complexes bins = Dft({frame.begin(), frame.end()});
  bins.resize(frame.size() / 2 + 1);
  return InForm(bins, form);
}

inline Doubles Irfft(size_t size, const float* spectrum) {
  Complexes conjugates(size);
  for (size_t k = 0; k <= size / 2; k++) {
    conjugates[k] = {spectrum[2 * k], 2 * k % size == 0 ? 0 : -spectrum[2 * k + 1]};
    conjugates[(size - k) % size] = std::conj(conjugates[k]);
  }
  Doubles frame;
  for (const auto& value : Dft(conjugates)) {
    frame.push_back(value.real() / size);
  }
  return frame;
}

// The frames of a clip, for either struct of options.
template <typename Options>
struct Framing {
  explicit Framing(const Options& given)
      : options(given),
        hop(given.hop),
        window_length(given.window_length != 0 ? given.window_length : given.fft_size),
        length(given.framing >= quern_framing_kaldi_snip_edges ? window_length : given.fft_size) {}

  long Start(long t) const {
    if (options.framing == quern_framing_centered || options.framing == quern_framing_whisper) {
      return t * hop - length / 2;
    }
    const bool keeps_edges = options.framing == quern_framing_kaldi_keep_edges;
    return t * hop + (keeps_edges ? hop / 2 - length / 2 : 0);
  }

  long Count(long samples) const {
    const long padded = samples + length / 2 * 2;
    const long centered = padded < length ? 0 : 1 + (padded - length) / hop;
    switch (options.framing) {
      case quern_framing_centered:
        return centered;
      case quern_framing_whisper:
        return std::max(centered - 1, 0L);
      case quern_framing_kaldi_keep_edges:
        return (samples + hop / 2) / hop;
      default:
        return samples < length ? 0 : 1 + (samples - length) / hop;
    }
  }

  double Window(long position) const {
    const long n = position - (length - window_length) / 2;
    if (n < 0 || n >= window_length) {
      return 0;
    }
    const long period = window_length - (options.symmetric_window ? 1 : 0);
    const double sine = std::sin(M_PI * std::min(n, period - n) / period);
    switch (window_length == 1 && options.window != quern_window_custom ? quern_window_rectangular
                                                                        : options.window) {
      case quern_window_hann:
        return sine * sine;
      case quern_window_hamming:
        return 0.08 + 0.92 * sine * sine;
      case quern_window_povey:
        return std::pow(std::sin(M_PI * std::min(n, window_length - 1 - n) / (window_length - 1)),
                        1.7);
      case quern_window_blackman:
        return sine * sine * (0.36 + 0.64 * sine * sine);
      case quern_window_sine:
        return sine;
      case quern_window_custom:
        return options.custom_window[n];
      default:
        return 1;
    }
  }

  double Sample(const std::vector<float>& clip, long i) const {
    const auto size = static_cast<long>(clip.size());
    while (i < 0 || i >= size) {
      if (size == 0 || options.pad_mode == quern_pad_mode_constant) {
        return 0;
      }
      if (size == 1 || options.pad_mode == quern_pad_mode_edge) {
        return i < 0 ? clip.front() : clip.back();
      }
      const long repeat = options.pad_mode == quern_pad_mode_symmetric ? 1 : 0;
      i = i < 0 ? -i - repeat : 2 * (size - 1) - i + repeat;
    }
    return clip[i];
  }

  std::vector<Doubles> Frames(std::vector<float> clip) const {
    clip.resize(options.clip_length != 0 ? options.clip_length : clip.size());
    std::vector<Doubles> frames(Count(clip.size()));
    for (size_t t = 0; t < frames.size(); t++) {
      for (long n = 0; n < length; n++) {
        frames[t].push_back(Sample(clip, Start(t) + n));
      }
    }
    return frames;
  }

  Doubles Spectrum(Doubles frame) const {
    for (long n = 0; n < length; n++) {
      frame[n] *= Window(n);
    }
    frame.resize(options.fft_size);
    return Rfft(frame, options.spectrum);
  }

  Options options;
  long hop;
  long window_length;
  long length;
};

inline Doubles Stft(const quern_stft_options& options, const std::vector<float>& clip) {
  const Framing framing(options);
  Doubles values;
  for (const Doubles& frame : framing.Frames(clip)) {
    const Doubles spectrum = framing.Spectrum(frame);
    values.insert(values.end(), spectrum.begin(), spectrum.end());
  }
  return values;
}

inline Doubles Istft(const quern_stft_options& options, const std::vector<float>& spectra,
                     size_t sample_count) {
  const Framing framing(options);
  Doubles sums(sample_count);
  Doubles weights(sample_count);
  const size_t floats = options.fft_size / 2 * 2 + 2;
  for (size_t t = 0; t * floats < spectra.size(); t++) {
    const Doubles frame = Irfft(options.fft_size, &spectra[t * floats]);
    for (long n = 0; n < framing.length; n++) {
      if (const auto i = static_cast<size_t>(framing.Start(t) + n); i < sample_count) {
        sums[i] += frame[n] * framing.Window(n);
        weights[i] += framing.Window(n) * framing.Window(n);
      }
    }
  }
  for (size_t i = 0; i < sample_count; i++) {
    sums[i] /= weights[i] > 1e-30 ? weights[i] : 1;
  }
  return sums;
}

// [mel][bin].
inline std::vector<Doubles> MelWeights(const quern_log_mel_options& options) {
  const bool slaney = options.mel_scale == quern_mel_scale_slaney;
  const auto mel = [&](double f) {
    const double above_1khz = 15 + 27 * std::log(f / 1000) / std::log(6.4);
    return slaney ? (f < 1000 ? 0.015 * f : above_1khz) : 2595 * std::log10(1 + f / 700);
  };
  const auto hertz = [&](double m) {
    const double above_1khz = 1000 * std::pow(6.4, (m - 15) / 27);
    return slaney ? (m < 15 ? m / 0.015 : above_1khz) : 700 * (std::pow(10, m / 2595) - 1);
  };
  const auto axis = [&](double f) {
    return options.mel_scale == quern_mel_scale_kaldi ? mel(f) : f;
  };
  const double low = mel(options.min_frequency);
  const double high =
      mel(options.max_frequency + (options.max_frequency > 0 ? 0 : options.sample_rate / 2.0));
  const auto edge = [&](size_t i) {
    return hertz(low + (high - low) * i / (options.mel_count + 1));
  };

  Doubles bins;
  for (size_t k = 0; k <= options.fft_size / 2; k++) {
    bins.push_back(axis(static_cast<double>(k * options.sample_rate) / options.fft_size));
  }
  std::vector<Doubles> weights(options.mel_count);
  for (size_t m = 0; m < options.mel_count; m++) {
    const double corners[] = {axis(edge(m)), axis(edge(m + 1)), axis(edge(m + 2))};
    const double peak = options.mel_norm == quern_mel_norm_area ? 2 / (edge(m + 2) - edge(m)) : 1;
    for (const double x : bins) {
      const double foot = corners[x < corners[1] ? 0 : 2];
      weights[m].push_back(peak * std::max(0.0, (x - foot) / (corners[1] - foot)));
    }
  }
  return weights;
}

inline Doubles Emphasized(const Doubles& frame, bool remove_mean, double preemphasis) {
  double mean = 0;
  for (const double x : frame) {
    mean += remove_mean ? x / frame.size() : 0;
  }
  Doubles emphasized;
  for (size_t n = 0; n < frame.size(); n++) {
    emphasized.push_back(frame[n] - mean - preemphasis * (frame[n > 0 ? n - 1 : 0] - mean));
  }
  return emphasized;
}

// The energies with their offset and floor, as [frame][mel].
inline Doubles MelEnergies(const quern_log_mel_options& options, const std::vector<float>& clip) {
  const Framing framing(options);
  const std::vector<Doubles> weights = MelWeights(options);
  Doubles energies;
  for (const Doubles& frame : framing.Frames(clip)) {
    const Doubles spectrum =
        framing.Spectrum(Emphasized(frame, options.remove_mean, options.preemphasis));
    for (const Doubles& filter : weights) {
      double energy = options.log_offset;
      for (size_t k = 0; k < spectrum.size(); k++) {
        energy += filter[k] * spectrum[k];
      }
      energies.push_back(std::max<double>(energy, options.log_floor));
    }
  }
  return energies;
}

// As [frame][coefficient], of natural logarithms.
inline Doubles Mfcc(const quern_log_mel_options& mel, const quern_mfcc_options& options,
                    const std::vector<float>& clip) {
  const Framing framing(mel);
  const std::vector<Doubles> frames = framing.Frames(clip);
  const Doubles energies = MelEnergies(mel, clip);
  const auto mels = static_cast<double>(mel.mel_count);
  const double peak = energies.empty() ? 0 : *std::max_element(energies.begin(), energies.end());
  const double least = std::log(peak) - options.clamp_range;
  Doubles values;
  for (size_t t = 0; t < frames.size(); t++) {
    Doubles cepstrum(options.coefficient_count);
    for (size_t i = 0; i < cepstrum.size(); i++) {
      for (size_t m = 0; m < mel.mel_count; m++) {
        cepstrum[i] += std::max(std::log(energies[t * mel.mel_count + m]), least) *
                       std::cos(M_PI * i * (2 * m + 1) / (2 * mels)) *
                       std::sqrt((i == 0 ? 1 : 2) / mels);
      }
      if (const double lifter = options.lifter; lifter != 0) {
        cepstrum[i] *=
            1 + lifter / 2 * std::sin(M_PI * (i + options.lifter_counts_from_one) / lifter);
      }
    }
    if (options.energy != quern_mfcc_energy_none) {
      const bool is_raw = options.energy == quern_mfcc_energy_raw;
      const Doubles frame = Emphasized(frames[t], mel.remove_mean, is_raw ? 0 : mel.preemphasis);
      double energy = 0;
      for (long n = 0; n < framing.length; n++) {
        energy += std::pow(frame[n] * (is_raw ? 1 : framing.Window(n)), 2);
      }
      cepstrum[0] = std::log(std::max({energy, double{options.energy_floor}, 0x1p-23}));
    } else if (options.htk_order) {
      cepstrum[0] *= std::sqrt(2);
    }
    std::rotate(cepstrum.begin(), cepstrum.begin() + (options.htk_order ? 1 : 0), cepstrum.end());
    values.insert(values.end(), cepstrum.begin(), cepstrum.end());
  }
  return values;
}

}  // namespace quern::test::reference

#endif

// The arguments that cut audio into frames, which the STFT, its inverse and the log-mel share.
#ifndef QUERN_PYTHON_FRAME_SETTINGS_H
#define QUERN_PYTHON_FRAME_SETTINGS_H

#include "python/src/support/recipe.h"
#include "quern/stft.h"

namespace quern::python {

QUERN_HINTED_OBJECT(Window, "str | quern.typing.ArrayLike");

// Arguments that are None change nothing. The recipe holds the values of a custom window.
template <typename Options>
struct FrameSettings {
  Options options;
  Recipe recipe = {};

  void SetFrames(const Integer& fft_size, const Integer& hop, const Integer& window_length,
                 const Window& window, const Flag& symmetric_window, const Word& framing) {
    recipe.SetCount(options.fft_size, fft_size, "fft_size", 1, QUERN_MAX_FFT_SIZE);
    recipe.SetCount(options.hop, hop, "hop", 1, QUERN_MAX_FFT_SIZE);
    recipe.SetCount(options.window_length, window_length, "window_length", 1, QUERN_MAX_FFT_SIZE);
    recipe.SetChoice(options.framing, framing, "framing",
                     {{"centered", quern_framing_centered},
                      {"uncentered", quern_framing_uncentered},
                      {"whisper", quern_framing_whisper},
                      {"kaldi_snip_edges", quern_framing_kaldi_snip_edges},
                      {"kaldi_keep_edges", quern_framing_kaldi_keep_edges}});
    if (nb::isinstance<nb::str>(window)) {
      SetNamedWindow(window);
    } else if (!window.is_none()) {
      SetCustomWindow(window, !window_length.is_none());
    }
    recipe.SetFlag(options.symmetric_window, symmetric_window, "symmetric_window");
  }

  void SetSamples(const Word& pad_mode, const Flag& reflect_short_clips, const Word& spectrum,
                  const Integer& clip_length, const Real& i16_scale) {
    recipe.SetChoice(options.pad_mode, pad_mode, "pad_mode",
                     {{"constant", quern_pad_mode_constant},
                      {"reflect", quern_pad_mode_reflect},
                      {"symmetric", quern_pad_mode_symmetric},
                      {"edge", quern_pad_mode_edge}});
    recipe.SetFlag(options.reflect_short_clips, reflect_short_clips, "reflect_short_clips");
    recipe.SetChoice(options.spectrum, spectrum, "spectrum",
                     {{"complex", quern_spectrum_complex},
                      {"magnitude", quern_spectrum_magnitude},
                      {"power", quern_spectrum_power}});
    recipe.SetCount(options.clip_length, clip_length, "clip_length", 0, QUERN_MAX_BUFFER_SIZE);
    recipe.SetNumber(options.i16_scale, i16_scale, "i16_scale", kFinite);
  }

  // For Explained().
  std::string Explain(quern_status status) const {
    const std::string fft_size = std::to_string(options.fft_size);
    const size_t window_length =
        options.window_length != 0 ? options.window_length : options.fft_size;
    if (status != quern_status_invalid_window) {
      return "";
    }
    if (window_length > options.fft_size) {
      return "window_length must be from 1 to fft_size, which is " + fft_size + ", not " +
             std::to_string(window_length);
    }
    return "hop must let windows of " + std::to_string(window_length) +
           " samples cover every sample, and " + std::to_string(options.hop) + " does not";
  }

 private:
  void SetNamedWindow(const Window& window) {
    recipe.SetChoice(options.window, window, "window",
                     {{"hann", quern_window_hann},
                      {"hanning", quern_window_hann},
                      {"hamming", quern_window_hamming},
                      {"blackman", quern_window_blackman},
                      {"sine", quern_window_sine},
                      {"rectangular", quern_window_rectangular},
                      {"boxcar", quern_window_rectangular},
                      {"povey", quern_window_povey}});
    // As in Kaldi and NumPy.
    options.symmetric_window |= LowerCase(window, "window") == "hanning";
  }

  void SetCustomWindow(const Window& window, bool has_length) {
    const Array values = FloatVector(window, "window");
    if (values.size() == 0 || (has_length && values.size() != options.window_length)) {
      RefuseValue("window", "window_length values, at least one", Describe(values.shape()));
    }
    options.custom_window = recipe.KeepArray<float>("window", values);
    options.window = quern_window_custom;
    options.window_length = values.size();
    for (size_t i = 0; i < values.size(); i++) {
      InRange(options.custom_window[i], "window", kFinite);
    }
  }
};

}  // namespace quern::python

#endif

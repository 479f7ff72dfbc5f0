#include "quern/stft.h"

#include "python/src/analysis.h"

namespace quern::python {
namespace {

using StftSettings = Settings<quern_stft_options>;
using Stft = Analysis<quern_stft_options, quern_stft, quern_stft_stream>;

StftSettings ReadFrames(int64_t fft_size, Int hop, Int window_length, const Window& window,
                        const std::string& framing) {
  StftSettings settings{quern_default_stft_options()};
  settings.SetFrames(fft_size, hop, window_length, window, framing);
  quern_stft_options& o = settings.options;
  if (!hop) {
    o.hop = std::max<size_t>((o.window_length != 0 ? o.window_length : o.fft_size) / 4, 1);
  }
  return settings;
}

void InitStft(Stft* self, int64_t fft_size, Int hop, Int window_length, const Window& window,
              const std::string& framing, const std::string& pad_mode, const std::string& spectrum,
              Int clip_length, float i16_scale) {
  StftSettings settings = ReadFrames(fft_size, hop, window_length, window, framing);
  settings.SetSamples(pad_mode, spectrum, clip_length, i16_scale);
  const bool is_complex = settings.options.spectrum == quern_spectrum_complex;
  new (self) Stft(QUERN_ANALYSIS_CALLS(stft), settings,
                  {is_complex ? kComplex64 : quern_type_f32, {settings.options.fft_size / 2 + 1}});
}

class Istft : public Stream<quern_istft, quern_istft_stream, float, float> {
 public:
  Istft(int64_t fft_size, Int hop, Int window_length, const Window& window,
        const std::string& framing)
      : Stream(QUERN_STREAM_CALLS(istft),
               Plan(ReadFrames(fft_size, hop, window_length, window, framing)),
               {quern_type_f32, {}}),
        bins_(fft_size / 2 + 1) {}

  Result Whole(const ArrayLike& spectra, Int length, const Out& out, Threads threads) const {
    const Array x = Spectra(spectra, AtLeast(2));
    const size_t frames = x.shape(-2);
    const size_t samples =
        length ? Count(*length, "length") : Ask(quern_get_istft_output_length, op(), frames);
    const size_t workspace_size = Ask(quern_get_istft_workspace_size, op(), frames, threads.count);
    const Output y(out, quern_type_f32, x.WithTail(2, {samples}), {&x});
    for (size_t i = 0; samples != 0 && i < x.Batch(2); i++) {
      Run(threads, workspace_size, quern_run_istft, op(), frames, samples,
          x.data<float>() + i * frames * 2 * bins_, y.data<float>() + i * samples);
    }
    return y.Finish();
  }

  Result Process(const ArrayLike& spectra, const Out& out) {
    return Push(Spectra(spectra, 2), out);
  }

 private:
  static std::shared_ptr<quern_istft> Plan(const StftSettings& settings) {
    const quern_stft_options options = settings.For(quern_type_f32);
    return Create(quern_create_istft, quern_delete_istft, &options);
  }

  Array Spectra(const ArrayLike& spectra, Rank rank) const {
    Array x = Input(spectra, "spectra", {kComplex64}, rank);
    if (x.shape(-1) != bins_) {
      RefuseValue("spectra", "of shape (frames, " + std::to_string(bins_) + ")",
                  Describe(x.shape()));
    }
    return x;
  }

  size_t bins_;
};

QUERN_BINDINGS(module) {
  const quern_stft_options defaults = quern_default_stft_options();
  const auto fft_size = "fft_size"_a = defaults.fft_size;
  const auto hop = "hop"_a = nb::none();
  const auto window_length = "window_length"_a = nb::none();
  const auto window = "window"_a = "hann";
  const auto framing = "framing"_a = "centered";

  nb::class_<Stft> stft(
      module, "Stft",
      "The short-time Fourier transform, as [frames, bins], with one stream.\n\n"
      "At its defaults it is the transpose of librosa.stft. The hop defaults to a quarter of the\n"
      "window, which is 'hann', 'hamming', 'rectangular', 'povey' or an array of values. Options\n"
      "are those of <quern/stft.h>, and a mode is its enumerator's last words.");
  stft.def("__init__", InitStft, fft_size, hop, nb::kw_only(), window_length, window, framing,
           "pad_mode"_a = "constant", "spectrum"_a = "complex", "clip_length"_a = nb::none(),
           "i16_scale"_a = defaults.i16_scale);
  BindAnalysisMethods(stft);

  nb::class_<Istft>(module, "Istft",
                    "The inverse of an Stft with the same options, with one stream.")
      .def(nb::init<int64_t, Int, Int, const Window&, const std::string&>(), fft_size, hop,
           nb::kw_only(), window_length, window, framing)
      .def("__call__", &Istft::Whole, "spectra"_a, "length"_a = nb::none(), nb::kw_only(),
           OutArgument(), ThreadsArgument(),
           "From complex64 [..., frames, bins] to float32 [..., length]. The length defaults to "
           "the shortest that has this many frames. The stream is untouched.")
      .def("process", &Istft::Process, "spectra"_a, nb::kw_only(), OutArgument(),
           "Takes the next [frames, bins], and returns the samples that no later frame can change.")
      .def("flush", &Istft::Flush, nb::kw_only(), OutArgument(),
           "Ends the signal and returns the rest. The stream then needs a reset.")
      .def("reset", &Istft::Reset, "Starts a new signal.");
}

}  // namespace
}  // namespace quern::python

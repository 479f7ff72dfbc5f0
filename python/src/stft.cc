#include "quern/stft.h"

#include "python/src/spectrogram-operator.h"

namespace quern::python {
namespace {

using Settings = FrameSettings<quern_stft_options>;
using Stft = SpectrogramOperator<quern_stft_options, quern_stft, quern_stft_stream>;

Settings ReadFrames(const Integer& fft_size, const Integer& hop, const Integer& window_length,
                    const Window& window, const Flag& symmetric_window, const Word& framing) {
  Settings settings{quern_default_stft_options()};
  settings.SetFrames(fft_size, hop, window_length, window, symmetric_window, framing);
  quern_stft_options& o = settings.options;
  if (hop.is_none()) {
    o.hop = std::max<size_t>((o.window_length != 0 ? o.window_length : o.fft_size) / 4, 1);
  }
  return settings;
}

void InitStft(Stft* self, const Integer& fft_size, const Integer& hop, const Integer& window_length,
              const Window& window, const Flag& symmetric_window, const Word& framing,
              const Word& pad_mode, const Flag& reflect_short_clips, const Word& spectrum,
              const Integer& clip_length, const Real& i16_scale) {
  Settings settings = ReadFrames(fft_size, hop, window_length, window, symmetric_window, framing);
  settings.SetSamples(pad_mode, reflect_short_clips, spectrum, clip_length, i16_scale);
  const bool is_complex = settings.options.spectrum == quern_spectrum_complex;
  new (self) Stft(QUERN_SPECTROGRAM_CALLS(stft), settings,
                  {is_complex ? kComplex64 : quern_type_f32, {settings.options.fft_size / 2 + 1}},
                  [&](quern_status status) { return settings.Explain(status); });
}

class Istft : public Stream<quern_istft, quern_istft_stream, float, float> {
 public:
  explicit Istft(const Settings& settings)
      : Stream(QUERN_STREAM_CALLS(istft), Plan(settings), {quern_type_f32, {}}, 2),
        recipe_(settings.recipe),
        bins_(settings.options.fft_size / 2 + 1) {}

  Result Whole(const ArrayLike& spectra, const Integer& length, const Integer& axis, const Out& out,
               Threads threads) const {
    const Array x = Spectra(spectra);
    const quern_istft* plan = op().get();
    const size_t frames = x.shape(-2);
    const size_t samples = length.is_none() ? Ask(quern_get_istft_output_length, plan, frames)
                                            : Count(length, "length");
    const size_t workspace_size = Ask(quern_get_istft_workspace_size, plan, frames, threads.count);
    const Output y = Output::Along(AxisFromEnd(axis, x.ndim() - 1), out, quern_type_f32,
                                   x.WithTail(2, {samples}), {&x});
    for (size_t i = 0; samples != 0 && i < x.Batch(2); i++) {
      Run(threads, workspace_size, quern_run_istft, plan, frames, samples,
          x.data<float>() + i * frames * 2 * bins_, y.data<float>() + i * samples);
    }
    return y.Finish();
  }

  Result Process(const ArrayLike& spectra, const Integer& axis, const Out& out) {
    const Array x = Spectra(spectra);
    return Push(op(), x, AxisFromEnd(axis, x.ndim() - 1), out);
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  static std::shared_ptr<quern_istft> Plan(const Settings& settings) {
    return Explained(
        [&] { return Create(quern_create_istft, quern_delete_istft, &settings.options); },
        [&](quern_status status) { return settings.Explain(status); });
  }

  Array Spectra(const ArrayLike& spectra) const {
    Array x = Input(spectra, "spectra", {kComplex64}, AtLeast(2));
    if (x.shape(-1) != bins_) {
      RefuseValue("spectra",
                  "of shape (frames, " + std::to_string(bins_) + "), after any axes of channels",
                  Describe(x.shape()));
    }
    return x;
  }

  Recipe recipe_;
  size_t bins_;
};

void InitIstft(Istft* self, const Integer& fft_size, const Integer& hop,
               const Integer& window_length, const Window& window, const Flag& symmetric_window,
               const Word& framing) {
  new (self) Istft(ReadFrames(fft_size, hop, window_length, window, symmetric_window, framing));
}

QUERN_BINDINGS(module) {
  const quern_stft_options defaults = quern_default_stft_options();
  const auto fft_size = "fft_size"_a = defaults.fft_size;
  const auto hop = OptionalArgument("hop");
  const auto window_length = OptionalArgument("window_length");
  const auto window = "window"_a = "hann";
  const auto symmetric_window = OptionalArgument("symmetric_window");
  const auto framing = "framing"_a = "centered";

  auto stft = BindOperator<Stft>(
      module, "Stft",
      "The short-time Fourier transform, as [frames, bins], with one stream.\n\n"
      "At its defaults it is the transpose of librosa.stft. The hop defaults to a quarter of the\n"
      "window, which is 'hann', 'hamming', 'blackman', 'sine', 'rectangular', 'povey' or an array\n"
      "of values. 'hanning' is a symmetric 'hann'. Options are those of <quern/stft.h>, and a "
      "mode\n"
      "is its enumerator's last words.");
  stft.def("__init__", InitStft, fft_size, hop, nb::kw_only(), window_length, window,
           symmetric_window, framing, "pad_mode"_a = "constant",
           OptionalArgument("reflect_short_clips"), "spectrum"_a = "complex",
           OptionalArgument("clip_length"), "i16_scale"_a = defaults.i16_scale);
  BindSpectrogramMethods(stft);

  auto istft = BindOperator<Istft>(
      module, "Istft", "The inverse of an Stft with the same options, with one stream.");
  istft
      .def("__init__", InitIstft, fft_size, hop, nb::kw_only(), window_length, window,
           symmetric_window, framing)
      .def("__call__", &Istft::Whole, "spectra"_a, OptionalArgument("length"), nb::kw_only(),
           AxisArgument(), OutArgument(), ThreadsArgument(),
           "From complex64 [..., frames, bins] to float32 [..., length].\n\n"
           "The length defaults to the shortest that has this many frames. `axis` is where the\n"
           "result has its samples, so Stft's gives the clips back. The stream is untouched.");
  BindStream(istft, "spectra",
             "Takes the next [..., frames, bins], and returns the samples that no later frame can\n"
             "change, along `axis` or the last.");
}

}  // namespace
}  // namespace quern::python

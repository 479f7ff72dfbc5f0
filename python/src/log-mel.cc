#include "quern/log-mel.h"

#include "python/src/analysis.h"
#include "python/src/support/cache.h"

namespace quern::python {
namespace {

using Options = quern_log_mel_options;

class LogMel : public Analysis<Options, quern_log_mel, quern_log_mel_stream> {
 public:
  explicit LogMel(const Settings<Options>& settings)
      : Analysis(QUERN_ANALYSIS_CALLS(log_mel), settings,
                 {quern_type_f32,
                  {settings.options.mel_count},
                  settings.options.layout == quern_mel_layout_mel_by_frame}) {}
};

size_t MelCount(int64_t value, const char* name) {
  return Count(value, name, 1, QUERN_MAX_MEL_COUNT);
}

// Kaldi's frames are set in milliseconds, so they follow the rate.
Options KaldiOptions(int64_t sample_rate, size_t mel_count) {
  return quern_kaldi_log_mel_options(Count(sample_rate, "sample_rate", 100), mel_count);
}

void InitLogMel(LogMel* self, const std::string& preset, Int sample_rate, Int mel_count,
                Int fft_size, Int hop, Int window_length, const Window& window, const Word& framing,
                const Word& pad_mode, const Word& spectrum, Int clip_length, Real i16_scale,
                Real min_frequency, Real max_frequency, const Word& mel_scale, const Word& mel_norm,
                std::optional<bool> remove_mean, Real preemphasis, const Word& logarithm,
                Real log_offset, Real log_floor, const Word& layout) {
  const Options defaults = quern_default_log_mel_options();
  const int64_t kaldi_rate = preset == "kaldi" ? sample_rate.value_or(16000) : 16000;
  Settings<Options> settings{
      Choice<Options>(preset, "preset",
                      {{"default", defaults},
                       {"librosa", quern_librosa_log_mel_options(defaults.sample_rate)},
                       {"whisper", quern_whisper_log_mel_options(80)},
                       {"kaldi", KaldiOptions(kaldi_rate, 80)}})};
  settings.SetFrames(fft_size, hop, window_length, window, framing);
  settings.SetSamples(pad_mode, spectrum, clip_length, i16_scale);
  Options& o = settings.options;
  if (o.spectrum == quern_spectrum_complex) {
    RefuseValue("spectrum", "'magnitude' or 'power'", "'complex'");
  }
  SetCount(o.sample_rate, sample_rate, "sample_rate");
  SetCount(o.mel_count, mel_count, "mel_count", 1, QUERN_MAX_MEL_COUNT);
  SetChoice(o.mel_scale, mel_scale, "mel_scale",
            {{"slaney", quern_mel_scale_slaney},
             {"htk", quern_mel_scale_htk},
             {"kaldi", quern_mel_scale_kaldi}});
  SetChoice(o.mel_norm, mel_norm, "mel_norm",
            {{"area", quern_mel_norm_area}, {"peak", quern_mel_norm_peak}});
  SetChoice(o.logarithm, logarithm, "logarithm",
            {{"none", quern_logarithm_none},
             {"natural", quern_logarithm_natural},
             {"base10", quern_logarithm_base10},
             {"decibels", quern_logarithm_decibels}});
  SetChoice(o.layout, layout, "layout",
            {{"mel_by_frame", quern_mel_layout_mel_by_frame},
             {"frame_by_mel", quern_mel_layout_frame_by_mel}});
  o.min_frequency = min_frequency.value_or(o.min_frequency);
  o.max_frequency = max_frequency.value_or(o.max_frequency);
  o.remove_mean = remove_mean.value_or(o.remove_mean);
  o.preemphasis = preemphasis.value_or(o.preemphasis);
  o.log_offset = log_offset.value_or(o.log_offset);
  o.log_floor = log_floor.value_or(o.log_floor);
  new (self) LogMel(settings);
}

std::shared_ptr<LogMel> MakeWhisper(int64_t n_mels, bool pad) {
  Options options = quern_whisper_log_mel_options(MelCount(n_mels, "n_mels"));
  options.clip_length = pad ? options.clip_length : 0;
  return std::make_shared<LogMel>(Settings<Options>{options});
}

Result Whisper(const ArrayLike& audio, int64_t n_mels, bool pad, const Out& out, Threads threads) {
  return Cached<MakeWhisper>(n_mels, pad)->Whole(audio, out, threads, quern_clamp_whisper_log_mel);
}

std::shared_ptr<LogMel> MakeKaldi(int64_t num_mel_bins, bool snip_edges, int64_t sample_rate) {
  Options options = KaldiOptions(sample_rate, MelCount(num_mel_bins, "num_mel_bins"));
  options.framing = snip_edges ? quern_framing_kaldi_snip_edges : quern_framing_kaldi_keep_edges;
  return std::make_shared<LogMel>(Settings<Options>{options});
}

Result Kaldi(const ArrayLike& audio, int64_t num_mel_bins, bool snip_edges, int64_t sample_rate,
             const Out& out, Threads threads) {
  return Cached<MakeKaldi>(num_mel_bins, snip_edges, sample_rate)->Whole(audio, out, threads);
}

// The last two axes are a clip.
template <typename Function, typename... Arguments>
Result ClampEach(const ArrayLike& features, const Out& out, Function clamp, Arguments... range) {
  const Array x = Input(features, "features", {quern_type_f32}, AtLeast(2));
  const Output y(out, quern_type_f32, x.shape(), {&x}, Layout::kContiguous, InPlace::kYes);
  const size_t count = x.shape(-2) * x.shape(-1);
  for (size_t i = 0; i < x.size(); i += count) {
    Call(clamp, count, x.data<float>() + i, range..., y.data<float>() + i);
  }
  return y.Finish();
}

Result Clamp(const ArrayLike& features, float range, const Out& out) {
  if (!(range >= 0)) {
    RefuseValue("range", "at least 0", std::to_string(range));
  }
  return ClampEach(features, out, quern_clamp_log_mel, range);
}

Result ClampWhisper(const ArrayLike& features, const Out& out) {
  return ClampEach(features, out, quern_clamp_whisper_log_mel);
}

QUERN_BINDINGS(module) {
  const auto option = [](const char* name) { return nb::arg(name).none() = nb::none(); };
  nb::class_<LogMel> log_mel(
      module, "LogMel",
      "Mel features from a preset, with one stream.\n\n"
      "'librosa' is melspectrogram at its defaults, and 'default' its natural logarithm. 'kaldi'\n"
      "is kaldi_fbank(), and 'whisper' is whisper_log_mel() before clamp_whisper_log_mel(). Each\n"
      "keyword replaces that option of <quern/log-mel.h>, and a mode is its enumerator's last\n"
      "words. Results are [frames, mels] for 'kaldi', and otherwise [mels, frames].");
  log_mel.def("__init__", InitLogMel, "preset"_a = "default", nb::kw_only(), option("sample_rate"),
              option("mel_count"), option("fft_size"), option("hop"), option("window_length"),
              option("window"), option("framing"), option("pad_mode"), option("spectrum"),
              option("clip_length"), option("i16_scale"), option("min_frequency"),
              option("max_frequency"), option("mel_scale"), option("mel_norm"),
              option("remove_mean"), option("preemphasis"), option("logarithm"),
              option("log_offset"), option("log_floor"), option("layout"));
  BindAnalysisMethods(log_mel);

  module.def(
      "whisper_log_mel", Whisper, "audio"_a, "n_mels"_a = 80, nb::kw_only(), "pad"_a = true,
      OutArgument(), ThreadsArgument(),
      "Whisper's input features of 16 kHz clips, as [..., n_mels, 3000].\n\n"
      "Clips are cut or padded to 30 s. Without `pad`, they are taken as they are, and need\n"
      "201 samples. Samples are float32 or float16 in [-1, 1], or int16 at full scale.");
  module.def("kaldi_fbank", Kaldi, "audio"_a, "num_mel_bins"_a = 80, "snip_edges"_a = true,
             nb::kw_only(), "sample_rate"_a = 16000, OutArgument(), ThreadsArgument(),
             "Kaldi's fbank features with no dither, as [..., frames, num_mel_bins].\n\n"
             "Samples are float32, int16 or float16. None is rescaled, so give the range that the\n"
             "model was trained on.");
  module.def("clamp_log_mel", Clamp, "features"_a, "range"_a, nb::kw_only(), OutArgument(),
             "Raises features to at least `range` below their clip's largest, as librosa's top_db."
             "\n\nThe last two axes are a clip. NaN stays NaN, and spoils no other value.");
  module.def("clamp_whisper_log_mel", ClampWhisper, "features"_a, nb::kw_only(), OutArgument(),
             "Whisper's last step: clamp_log_mel(features, 8), and then (x + 4) / 4.");
}

}  // namespace
}  // namespace quern::python

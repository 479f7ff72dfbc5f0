#include "python/src/log-mel.h"

#include <cmath>
#include <tuple>

#include "python/src/spectrogram-operator.h"
#include "python/src/support/cache.h"

namespace quern::python {
namespace {

using Options = quern_log_mel_options;
using Settings = FrameSettings<Options>;

std::string Explain(const Settings& settings, quern_status status) {
  const Options& o = settings.options;
  if (status != quern_status_invalid_frequency_range) {
    return settings.Explain(status);
  }
  return "min_frequency is " + Describe(o.min_frequency) + ", max_frequency is " +
         Describe(o.max_frequency) + ", and half of sample_rate is " +
         Describe(static_cast<double>(o.sample_rate) / 2);
}

class LogMel : public SpectrogramOperator<Options, quern_log_mel, quern_log_mel_stream> {
 public:
  explicit LogMel(const Settings& settings)
      : SpectrogramOperator(QUERN_SPECTROGRAM_CALLS(log_mel), settings,
                            {quern_type_f32,
                             {settings.options.mel_count},
                             settings.options.layout == quern_mel_layout_mel_by_frame},
                            [&](quern_status status) { return Explain(settings, status); }) {}
};

size_t MelCount(const Integer& value, const char* name) {
  return Count(value, name, 1, QUERN_MAX_MEL_COUNT);
}

enum class Preset { kDefault, kLibrosa, kWhisper, kKaldi };

// Kaldi's frames and Whisper's clips are set in seconds, so they follow the rate.
Options OptionsOf(Preset preset, const Integer& sample_rate, Recipe& recipe) {
  Options options = quern_default_log_mel_options();
  size_t rate = 16000;
  switch (preset) {
    case Preset::kKaldi:
      recipe.SetCount(rate, sample_rate, "sample_rate", kLowestKaldiRate, kHighestKaldiRate);
      return quern_kaldi_fbank_log_mel_options(rate, 80);
    case Preset::kWhisper:
      recipe.SetCount(rate, sample_rate, "sample_rate", 2, INT32_MAX);
      return quern_whisper_log_mel_options_for_rate(rate, 80);
    default:
      recipe.SetCount(options.sample_rate, sample_rate, "sample_rate", 1);
      return preset == Preset::kLibrosa ? quern_librosa_log_mel_options(options.sample_rate)
                                        : options;
  }
}

void InitLogMel(LogMel* self, const Word& preset_name, const Integer& sample_rate,
                const Integer& mel_count, const Integer& fft_size, const Integer& hop,
                const Integer& window_length, const Window& window, const Flag& symmetric_window,
                const Word& framing, const Word& pad_mode, const Flag& reflect_short_clips,
                const Word& spectrum, const Integer& clip_length, const Real& i16_scale,
                const Real& min_frequency, const Real& max_frequency,
                const Flag& filters_may_pass_nyquist, const Word& mel_scale, const Word& mel_norm,
                const Flag& remove_mean, const Real& preemphasis, const Word& logarithm,
                const Real& log_offset, const Real& log_floor, const Word& layout) {
  Settings settings{};
  Recipe& recipe = settings.recipe;
  Options& o = settings.options;
  Preset preset = Preset::kDefault;
  recipe.SetChoice(preset, preset_name, "preset",
                   {{"default", Preset::kDefault},
                    {"librosa", Preset::kLibrosa},
                    {"whisper", Preset::kWhisper},
                    {"kaldi", Preset::kKaldi}});
  o = OptionsOf(preset, sample_rate, recipe);
  settings.SetFrames(fft_size, hop, window_length, window, symmetric_window, framing);
  settings.SetSamples(pad_mode, reflect_short_clips, spectrum, clip_length, i16_scale);
  if (o.spectrum == quern_spectrum_complex) {
    RefuseValue("spectrum", "'magnitude' or 'power'", "'complex'");
  }
  recipe.SetCount(o.mel_count, mel_count, "mel_count", 1, QUERN_MAX_MEL_COUNT);
  recipe.SetChoice(o.mel_scale, mel_scale, "mel_scale",
                   {{"slaney", quern_mel_scale_slaney},
                    {"htk", quern_mel_scale_htk},
                    {"kaldi", quern_mel_scale_kaldi}});
  recipe.SetChoice(o.mel_norm, mel_norm, "mel_norm",
                   {{"area", quern_mel_norm_area}, {"peak", quern_mel_norm_peak}});
  recipe.SetChoice(o.logarithm, logarithm, "logarithm",
                   {{"none", quern_logarithm_none},
                    {"natural", quern_logarithm_natural},
                    {"base10", quern_logarithm_base10},
                    {"decibels", quern_logarithm_decibels}});
  recipe.SetChoice(o.layout, layout, "layout",
                   {{"mel_by_frame", quern_mel_layout_mel_by_frame},
                    {"frame_by_mel", quern_mel_layout_frame_by_mel}});
  if (preset == Preset::kLibrosa && o.logarithm == quern_logarithm_decibels) {
    // The amin of librosa's power_to_db and amplitude_to_db.
    o.log_floor = o.spectrum == quern_spectrum_power ? 1e-10f : 1e-5f;
  }
  o.floor_only_for_logarithm &= log_floor.is_none();
  recipe.SetNumber(o.min_frequency, min_frequency, "min_frequency", kNotNegative);
  recipe.SetNumber(o.max_frequency, max_frequency, "max_frequency", kFinite);
  recipe.SetFlag(o.filters_may_pass_nyquist, filters_may_pass_nyquist, "filters_may_pass_nyquist");
  recipe.SetFlag(o.remove_mean, remove_mean, "remove_mean");
  recipe.SetNumber(o.preemphasis, preemphasis, "preemphasis", kZeroToOne);
  recipe.SetNumber(o.log_offset, log_offset, "log_offset", kNotNegative);
  recipe.SetNumber(o.log_floor, log_floor, "log_floor", kNotNegative);
  new (self) LogMel(settings);
}

Result Whisper(const ArrayLike& audio, const Integer& n_mels, const Flag& pad, const Integer& axis,
               const Out& out, Threads threads) {
  Options options = quern_whisper_log_mel_options(MelCount(n_mels, "n_mels"));
  options.clip_length = Truth(pad, "pad") ? options.clip_length : 0;
  return Cached(std::tuple(options.mel_count, options.clip_length),
                [&] { return std::make_shared<LogMel>(Settings{options}); })
      ->Whole(audio, axis, out, threads, quern_clamp_whisper_log_mel);
}

Result Kaldi(const ArrayLike& audio, const Integer& num_mel_bins, const Flag& snip_edges,
             const Integer& sample_rate, const Integer& axis, const Out& out, Threads threads) {
  Options options = quern_kaldi_fbank_log_mel_options(
      Count(sample_rate, "sample_rate", kLowestKaldiRate, kHighestKaldiRate),
      MelCount(num_mel_bins, "num_mel_bins"));
  options.framing = Truth(snip_edges, "snip_edges") ? quern_framing_kaldi_snip_edges
                                                    : quern_framing_kaldi_keep_edges;
  return Cached(std::tuple(options.sample_rate, options.mel_count, options.framing),
                [&] { return std::make_shared<LogMel>(Settings{options}); })
      ->Whole(audio, axis, out, threads);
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

Result Clamp(const ArrayLike& features, const Real& range, const Out& out) {
  return ClampEach(features, out, quern_clamp_log_mel,
                   static_cast<float>(Number(range, "range", {0, INFINITY, "at least 0"})));
}

Result ClampWhisper(const ArrayLike& features, const Out& out) {
  return ClampEach(features, out, quern_clamp_whisper_log_mel);
}

QUERN_BINDINGS(module) {
  const auto option = OptionalArgument;
  auto log_mel = BindOperator<LogMel>(
      module, "LogMel",
      "Mel features from a preset, with one stream.\n\n"
      "'librosa' is melspectrogram at its defaults, and 'default' its natural logarithm. 'kaldi'\n"
      "is kaldi_fbank(), and 'whisper' is whisper_log_mel() before clamp_whisper_log_mel(). Each\n"
      "keyword replaces that option of <quern/log-mel.h>, and a mode is its enumerator's last\n"
      "words. Results are [frames, mels] for 'kaldi', and otherwise [mels, frames].\n\n"
      "What the source derives follows a keyword too. Kaldi's windows are symmetric, and its FFT "
      "is\n"
      "the next power of 2. Whisper's clip is 30 s at any rate: stream with clip_length=0.");
  log_mel.def("__init__", InitLogMel, "preset"_a = "default", nb::kw_only(), option("sample_rate"),
              option("mel_count"), option("fft_size"), option("hop"), option("window_length"),
              option("window"), option("symmetric_window"), option("framing"), option("pad_mode"),
              option("reflect_short_clips"), option("spectrum"), option("clip_length"),
              option("i16_scale"), option("min_frequency"), option("max_frequency"),
              option("filters_may_pass_nyquist"), option("mel_scale"), option("mel_norm"),
              option("remove_mean"), option("preemphasis"), option("logarithm"),
              option("log_offset"), option("log_floor"), option("layout"));
  BindSpectrogramMethods(log_mel);

  module.def(
      "whisper_log_mel", Whisper, "audio"_a, "n_mels"_a = 80, nb::kw_only(), "pad"_a = true,
      AxisArgument(), OutArgument(), ThreadsArgument(),
      "Whisper's input features of 16 kHz clips, as [..., n_mels, 3000].\n\n"
      "Clips are cut or padded to 30 s. Without `pad`, they are taken as they are, and need\n"
      "201 samples. Samples are float32 or float16 in [-1, 1], or int16 at full scale.\n"
      "Time runs along `axis` or the last.");
  module.def("kaldi_fbank", Kaldi, "audio"_a, "num_mel_bins"_a = 80, "snip_edges"_a = true,
             nb::kw_only(), "sample_rate"_a = 16000, AxisArgument(), OutArgument(),
             ThreadsArgument(),
             "Kaldi's fbank features with no dither, as [..., frames, num_mel_bins].\n\n"
             "Samples are float32, int16 or float16. None is rescaled, so give the range that the\n"
             "model was trained on. Time runs along `axis` or the last.");
  module.def("clamp_log_mel", Clamp, "features"_a, "range"_a, nb::kw_only(), OutArgument(),
             "Raises features to at least `range` below their clip's largest, as librosa's top_db."
             "\n\nThe last two axes are a clip. NaN stays NaN, and spoils no other value.");
  module.def("clamp_whisper_log_mel", ClampWhisper, "features"_a, nb::kw_only(), OutArgument(),
             "Whisper's last step: clamp_log_mel(features, 8), and then (x + 4) / 4.");
}

}  // namespace

Settings LogMelSettings(const Word& preset, const nb::dict& keywords) {
  const nb::object op = nb::type<LogMel>()(preset, **keywords);
  return nb::cast<const LogMel&>(op).settings();
}

}  // namespace quern::python

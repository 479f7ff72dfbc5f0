#include "quern/mfcc.h"

#include <tuple>

#include "python/src/log-mel.h"
#include "python/src/spectrogram-operator.h"
#include "python/src/support/cache.h"

namespace quern::python {
namespace {

// Both sets of options by value, so that they can be copied.
struct Options : quern_log_mel_options {
  quern_mfcc_options cepstrum;
};
using Settings = FrameSettings<Options>;

quern_status CreateMfcc(const Options* options, quern_mfcc** op) {
  quern_mfcc_options cepstrum = options->cepstrum;
  cepstrum.log_mel = options;
  return quern_create_mfcc(&cepstrum, op);
}

std::string Explain(const Options& o, quern_status status) {
  if (status == quern_status_invalid_channels) {
    return std::to_string(o.cepstrum.coefficient_count) +
           " coefficients need as many filters, not " + std::to_string(o.mel_count);
  }
  return status == quern_status_invalid_parameter ? "an energy needs clamp_range=math.inf" : "";
}

class Mfcc : public SpectrogramOperator<Options, quern_mfcc, quern_mfcc_stream> {
 public:
  explicit Mfcc(const Settings& settings)
      : SpectrogramOperator(
            {CreateMfcc, quern_get_mfcc_output_frames, quern_get_mfcc_workspace_size,
             quern_run_mfcc_batch, quern_delete_mfcc, QUERN_STREAM_CALLS(mfcc)},
            settings,
            {quern_type_f32,
             {settings.options.cepstrum.coefficient_count},
             settings.options.layout == quern_mel_layout_mel_by_frame},
            [&](quern_status status) { return Explain(settings.options, status); }) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the binding names this class.
  Result Process(const ArrayLike& samples, const Integer& axis, const Out& out) {
    const float range = settings().options.cepstrum.clamp_range;
    if (std::isfinite(range)) {
      RefuseValue("clamp_range", "math.inf in a stream, since a clamp needs the whole clip",
                  Describe(range));
    }
    return SpectrogramOperator::Process(samples, axis, out);
  }
};

void InitMfcc(Mfcc* self, const Word& preset, const Integer& coefficient_count,
              const Real& clamp_range, const Real& lifter, const Word& energy,
              const Real& energy_floor, const Flag& htk_order, const nb::kwargs& keywords) {
  const bool is_kaldi = Choice<bool>(preset, "preset", {{"librosa", false}, {"kaldi", true}});
  const char* own_default = is_kaldi ? "mel_count" : "logarithm";
  if (keywords.attr("get")(own_default).is_none()) {
    keywords[own_default] = is_kaldi ? nb::cast(23) : nb::cast("decibels");
  }
  const auto log_mel = LogMelSettings(preset, keywords);
  const auto cepstrum = is_kaldi ? quern_kaldi_mfcc_options : quern_librosa_mfcc_options;
  Settings settings{{log_mel.options, cepstrum(nullptr)}, log_mel.recipe};
  Recipe& recipe = settings.recipe;
  quern_mfcc_options& o = settings.options.cepstrum;
  recipe.SetCount(o.coefficient_count, coefficient_count, "coefficient_count", 1,
                  QUERN_MAX_MEL_COUNT);
  recipe.SetNumber(o.clamp_range, clamp_range, "clamp_range", Range{0, INFINITY, "at least 0"});
  recipe.SetNumber(o.lifter, lifter, "lifter", kNotNegative);
  recipe.SetChoice(o.energy, energy, "energy",
                   {{"none", quern_mfcc_energy_none},
                    {"raw", quern_mfcc_energy_raw},
                    {"windowed", quern_mfcc_energy_windowed}});
  recipe.SetNumber(o.energy_floor, energy_floor, "energy_floor", kNotNegative);
  recipe.SetFlag(o.htk_order, htk_order, "htk_order");
  new (self) Mfcc(settings);
}

Result Librosa(const ArrayLike& audio, const Integer& n_mfcc, const Integer& sample_rate,
               const Integer& axis, const Out& out, Threads threads) {
  Options options = {quern_librosa_decibel_log_mel_options(Count(sample_rate, "sample_rate", 1)),
                     quern_librosa_mfcc_options(nullptr)};
  options.cepstrum.coefficient_count = Count(n_mfcc, "n_mfcc", 1, 128);
  return Cached(std::tuple(options.sample_rate, options.cepstrum.coefficient_count),
                [&] { return std::make_shared<Mfcc>(Settings{options}); })
      ->Whole(audio, axis, out, threads);
}

Result Kaldi(const ArrayLike& audio, const Integer& num_ceps, const Integer& num_mel_bins,
             const Flag& snip_edges, const Integer& sample_rate, const Integer& axis,
             const Out& out, Threads threads) {
  Options options = {quern_kaldi_fbank_log_mel_options(
                         Count(sample_rate, "sample_rate", kLowestKaldiRate, kHighestKaldiRate),
                         Count(num_mel_bins, "num_mel_bins", 1, QUERN_MAX_MEL_COUNT)),
                     quern_kaldi_mfcc_options(nullptr)};
  options.cepstrum.coefficient_count = Count(num_ceps, "num_ceps", 1, QUERN_MAX_MEL_COUNT);
  options.framing = Truth(snip_edges, "snip_edges") ? quern_framing_kaldi_snip_edges
                                                    : quern_framing_kaldi_keep_edges;
  return Cached(std::tuple(options.sample_rate, options.mel_count,
                           options.cepstrum.coefficient_count, options.framing),
                [&] { return std::make_shared<Mfcc>(Settings{options}); })
      ->Whole(audio, axis, out, threads);
}

QUERN_BINDINGS(module) {
  const auto option = OptionalArgument;
  auto mfcc = BindOperator<Mfcc>(
      module, "Mfcc",
      "Cepstral coefficients from a preset, with one stream.\n\n"
      "'librosa' is librosa_mfcc(), as [coefficients, frames], and 'kaldi' is kaldi_mfcc(), as\n"
      "[frames, coefficients]. Each keyword replaces that option of <quern/mfcc.h>, and all of\n"
      "LogMel's are taken too. librosa's clamp needs the whole clip, so stream with\n"
      "clamp_range=math.inf.");
  mfcc.def("__init__", InitMfcc, "preset"_a = "librosa", nb::kw_only(), option("coefficient_count"),
           option("clamp_range"), option("lifter"), option("energy"), option("energy_floor"),
           option("htk_order"), "log_mel_options"_a,
           // nanobind would leave the last keywords without a type.
           nb::sig("def __init__(self, preset: str = 'librosa', *, "
                   "coefficient_count: quern.typing.Integer | None = None, "
                   "clamp_range: typing.SupportsFloat | None = None, "
                   "lifter: typing.SupportsFloat | None = None, energy: str | None = None, "
                   "energy_floor: typing.SupportsFloat | None = None, "
                   "htk_order: quern.typing.Flag | None = None, "
                   "**log_mel_options: object) -> None"));
  BindSpectrogramMethods(mfcc);

  module.def("librosa_mfcc", Librosa, "audio"_a, "n_mfcc"_a = 20, nb::kw_only(),
             "sample_rate"_a = 22050, AxisArgument(), OutArgument(), ThreadsArgument(),
             "librosa.feature.mfcc at its defaults, as [..., n_mfcc, frames].\n\n"
             "Samples are float32 or float16 in [-1, 1], or int16 at full scale. Time runs along\n"
             "`axis` or the last. Each clip is clamped to 80 dB below its own peak.");
  module.def(
      "kaldi_mfcc", Kaldi, "audio"_a, "num_ceps"_a = 13, "num_mel_bins"_a = 23,
      "snip_edges"_a = true, nb::kw_only(), "sample_rate"_a = 16000, AxisArgument(), OutArgument(),
      ThreadsArgument(),
      "Kaldi's MFCCs with no dither, as [..., frames, num_ceps]. The first is the energy.\n\n"
      "Samples and `axis` are as in kaldi_fbank().");
}

}  // namespace
}  // namespace quern::python

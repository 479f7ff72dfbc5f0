#include "quern/micro-frontend.h"

#include <cmath>

#include "python/src/support/recipe.h"
#include "python/src/support/stream.h"

namespace quern::python {
namespace {

using Options = quern_micro_frontend_options;

std::string Explain(const Options& o, quern_status status) {
  const std::string rate = " at a sample_rate of " + std::to_string(o.sample_rate);
  switch (status) {
    case quern_status_invalid_window:
      return "window_ms must come to between 3 and " +
             std::to_string(QUERN_MAX_MICRO_FRONTEND_WINDOW) + " samples" + rate;
    case quern_status_invalid_hop:
      return "hop_ms must come to at least 1 sample" + rate + ", and be at most window_ms";
    case quern_status_invalid_frequency_range:
      return "min_frequency is " + Describe(o.min_frequency) + " and max_frequency is " +
             Describe(o.max_frequency) + rate;
    default:
      return "";
  }
}

// The gain's ranges hold only if it is on, and follow the size of the FFT.
void CheckGain(const Options& o) {
  const double window = std::floor(static_cast<double>(o.window_ms) * o.sample_rate / 1000);
  if (!o.pcan || window < 3 || window > QUERN_MAX_MICRO_FRONTEND_WINDOW) {
    return;
  }
  const int64_t correction = static_cast<int64_t>(std::ceil(std::log2(window))) - 6;
  InRange(o.pcan_strength, "pcan_strength", kNotNegative);
  InRange(o.pcan_offset, "pcan_offset", kNotNegative);
  Count(nb::int_(o.pcan_gain_bits), "pcan_gain_bits, for this window,", correction + 12, 31);
  Count(nb::int_(o.smoothing_bits), "smoothing_bits, for this window with pcan,",
        std::max<int64_t>(correction, 0), std::min<int64_t>(correction, 0) + 31);
}

class MicroFrontend
    : public Stream<quern_micro_frontend, quern_micro_frontend_stream, int16_t, uint16_t> {
 public:
  MicroFrontend(const Options& options, Recipe recipe)
      : Stream(QUERN_STREAM_CALLS(micro_frontend), Plan(options),
               {quern_type_u16, {options.channels}}),
        recipe_(std::move(recipe)) {}

  Result Whole(const ArrayLike& audio, const Integer& axis, const Out& out, Threads threads) const {
    const Array x = InputClips(axis, audio, {quern_type_i16}).samples;
    const quern_micro_frontend* plan = op().get();
    const size_t batch = x.Batch(1);
    const size_t length = x.shape(-1);
    const size_t frames = Ask(quern_get_micro_frontend_output_frames, plan, length);
    const Output y(out, quern_type_u16, results().ShapeFor(frames, x.WithTail(1, {})), {&x});
    Run(threads, Ask(quern_get_micro_frontend_workspace_size, plan, batch, length, threads.count),
        quern_run_micro_frontend, plan, batch, length, x.data<int16_t>(), y.data<uint16_t>());
    return y.Finish();
  }

  Result Process(const ArrayLike& samples, const Integer& axis, const Out& out) {
    return Push(op(), InputChunk(axis, samples, {quern_type_i16}).samples, -1, out);
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  static std::shared_ptr<quern_micro_frontend> Plan(const Options& options) {
    CheckGain(options);
    return Explained(
        [&] { return Create(quern_create_micro_frontend, quern_delete_micro_frontend, &options); },
        [&](quern_status status) { return Explain(options, status); });
  }

  Recipe recipe_;
};

void InitMicroFrontend(MicroFrontend* self, const Word& preset, const Integer& sample_rate,
                       const Integer& window_ms, const Integer& hop_ms, const Integer& channels,
                       const Real& min_frequency, const Real& max_frequency,
                       const Integer& smoothing_bits, const Real& even_smoothing,
                       const Real& odd_smoothing, const Real& min_signal_remaining,
                       const Flag& pcan, const Real& pcan_strength, const Real& pcan_offset,
                       const Integer& pcan_gain_bits, const Flag& log,
                       const Integer& log_scale_shift) {
  Recipe recipe;
  Options o = quern_default_micro_frontend_options();
  recipe.SetChoice(o, preset, "preset",
                   {{"default", o},
                    {"micro_speech", quern_micro_speech_micro_frontend_options()},
                    {"microwakeword", quern_microwakeword_micro_frontend_options()}});
  recipe.SetCount(o.sample_rate, sample_rate, "sample_rate", 1, 1 << 24);
  recipe.SetCount(o.window_ms, window_ms, "window_ms", 1);
  recipe.SetCount(o.hop_ms, hop_ms, "hop_ms", 1);
  recipe.SetCount(o.channels, channels, "channels", 1, QUERN_MAX_MICRO_FRONTEND_CHANNELS);
  recipe.SetNumber(o.min_frequency, min_frequency, "min_frequency", kNotNegative);
  recipe.SetNumber(o.max_frequency, max_frequency, "max_frequency", kPositive);
  recipe.SetCount(o.smoothing_bits, smoothing_bits, "smoothing_bits", 0, 31);
  recipe.SetNumber(o.even_smoothing, even_smoothing, "even_smoothing", kZeroToOne);
  recipe.SetNumber(o.odd_smoothing, odd_smoothing, "odd_smoothing", kZeroToOne);
  recipe.SetNumber(o.min_signal_remaining, min_signal_remaining, "min_signal_remaining",
                   kZeroToOne);
  recipe.SetFlag(o.pcan, pcan, "pcan");
  recipe.SetNumber(o.pcan_strength, pcan_strength, "pcan_strength");
  recipe.SetNumber(o.pcan_offset, pcan_offset, "pcan_offset");
  recipe.SetCount(o.pcan_gain_bits, pcan_gain_bits, "pcan_gain_bits", 0, 31);
  recipe.SetFlag(o.log, log, "log");
  recipe.SetCount(o.log_scale_shift, log_scale_shift, "log_scale_shift", 0, 10);
  new (self) MicroFrontend(o, std::move(recipe));
}

QUERN_BINDINGS(module) {
  const auto option = OptionalArgument;
  auto frontend = BindOperator<MicroFrontend>(
      module, "MicroFrontend",
      "TensorFlow Lite Micro's integer microfrontend, bit for bit, with one stream.");
  frontend
      .def("__init__", InitMicroFrontend, "preset"_a = "default", nb::kw_only(),
           option("sample_rate"), option("window_ms"), option("hop_ms"), option("channels"),
           option("min_frequency"), option("max_frequency"), option("smoothing_bits"),
           option("even_smoothing"), option("odd_smoothing"), option("min_signal_remaining"),
           option("pcan"), option("pcan_strength"), option("pcan_offset"), option("pcan_gain_bits"),
           option("log"), option("log_scale_shift"),
           "The preset is 'default', 'micro_speech' or 'microwakeword'. Keywords override it, and\n"
           "are the options of <quern/micro-frontend.h>.")
      .def("__call__", &MicroFrontend::Whole, "audio"_a, nb::kw_only(), AxisArgument(),
           OutArgument(), ThreadsArgument(),
           "From whole int16 clips, along `axis` or the last, to uint16 [..., frames, channels]."
           "\n\nEach clip starts afresh, and the stream is untouched.");
  BindStream(frontend, "samples",
             "Takes the next int16 samples, and returns the frames that they complete, as uint16\n"
             "[frames, channels]. With `axis`, the other axes come first. A flush gives no frame,\n"
             "and a reset zeroes the noise levels. pymicro-features gives these times 0.0390625.");
}

}  // namespace
}  // namespace quern::python

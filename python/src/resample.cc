#include "quern/resample.h"

#include "python/src/support/cache.h"
#include "python/src/support/recipe.h"
#include "python/src/support/stream.h"

namespace quern::python {
namespace {

using Options = quern_resample_options;
using Operator = std::shared_ptr<quern_resample>;

Options ReadOptions(const Integer& input_rate, const Integer& output_rate,
                    const Integer& zero_crossings, const Real& kaiser_beta, const Word& quality,
                    const Flag& mix_down, const Real& i16_scale) {
  Options options = quern_default_resample_options();
  options.input_rate = Count(input_rate, "input_rate", 1);
  options.output_rate = Count(output_rate, "output_rate", 1);
  options.zero_crossings = Count(zero_crossings, "zero_crossings", 1, 64);
  options.kaiser_beta = Number(kaiser_beta, "kaiser_beta", {0, 50, "from 0 to 50"});
  options.quality = Choice<quern_resample_quality>(
      quality, "quality",
      {{"default", quern_resample_quality_default}, {"high", quern_resample_quality_high}});
  options.mix_down = Truth(mix_down, "mix_down");
  options.i16_scale = static_cast<float>(Number(i16_scale, "i16_scale", kFinite));
  return options;
}

std::string Explain(quern_status status) {
  if (status == quern_status_invalid_parameter) {
    return "quality='high' has a filter of its own, and takes no zero_crossings or kaiser_beta";
  }
  return status != quern_status_invalid_sample_rate
             ? ""
             : "input_rate and output_rate must be within " +
                   std::to_string(QUERN_MAX_RESAMPLE_RATIO) + " times each other, and at most " +
                   std::to_string(QUERN_MAX_RESAMPLE_TERM) + " in lowest terms";
}

Operator Design(const Options& options) {
  return Explained([&] { return Create(quern_create_resample, quern_delete_resample, &options); },
                   Explain);
}

// Audio as the C calls take it.
struct Audio {
  // Contiguous: [..., time], or [..., time, channels] if it is interleaved.
  Array samples;
  bool interleaved;
  // Where the result has time, counted from the end.
  int axis;

  Options Complete(Options options) const {
    options.sample_type = samples.type();
    options.channels = interleaved ? samples.shape(-1) : 1;
    return options;
  }
};

using ReadAudio = Clips (*)(nb::handle, nb::handle, Types);

// The channels are the last axis that is not time. The C call takes them interleaved to mix them
// down, or if a few of them are so already and it may `keep_interleaved`.
Audio InputAudio(ReadAudio read, const char* name, const ArrayLike& value, const Integer& axis,
                 bool mix_down, bool keep_interleaved) {
  constexpr size_t kFewChannels = 8;
  const Types types = {quern_type_f32, quern_type_i16};
  Clips clips = axis.is_none() ? read(axis, value, types) : InputAlong(axis, value, name, types);
  const size_t channels = clips.samples.ndim() > 1 ? clips.samples.shape(-2) : 0;
  const bool mixes = mix_down && clips.samples.ndim() > 1;
  if (mixes && (channels < 1 || channels > QUERN_MAX_RESAMPLE_CHANNELS)) {
    RefuseValue(name, "of 1 to " + std::to_string(QUERN_MAX_RESAMPLE_CHANNELS) + " channels",
                std::to_string(channels) + ": axis= names the axis of time");
  }
  if (mixes || (keep_interleaved && clips.axis == -2 && channels > 1 && channels <= kFewChannels)) {
    return {clips.samples.MoveAxis(-1, -2).As(Layout::kContiguous), true,
            mixes && clips.axis != -1 ? clips.axis + 1 : clips.axis};
  }
  return {std::move(clips.samples).As(Layout::kContiguous), false, clips.axis};
}

Result Apply(const Operator& op, const Audio& audio, bool mix_down, const Out& out,
             Threads threads) {
  const Array& x = audio.samples;
  const size_t rank = audio.interleaved ? 2 : 1;
  const size_t length = x.shape(-static_cast<int>(rank));
  const size_t count = Ask(quern_get_resample_output_length, op.get(), length);
  const Output y =
      audio.interleaved && !mix_down
          ? Output(out, quern_type_f32, x.WithTail(rank, {count, x.shape(-1)}), {&x})
          : Output::Along(audio.axis, out, quern_type_f32, x.WithTail(rank, {count}), {&x});
  const size_t batch = x.Batch(rank);
  Run(threads, Ask(quern_get_resample_workspace_size, op.get(), batch, length, threads.count),
      quern_run_typed_resample, op.get(), batch, length, x.data(), y.data<float>());
  return y.Finish();
}

Result Resample(const ArrayLike& value, const Integer& input_rate, const Integer& output_rate,
                const Integer& zero_crossings, const Real& kaiser_beta, const Word& quality,
                const Flag& mix_down, const Real& i16_scale, const Integer& axis, const Out& out,
                Threads threads) {
  Options options = ReadOptions(input_rate, output_rate, zero_crossings, kaiser_beta, quality,
                                mix_down, i16_scale);
  const Audio audio = InputAudio(InputClips, "audio", value, axis, options.mix_down, true);
  options = audio.Complete(options);
  const Operator op = Cached(BytesOf(options), [&] { return Design(options); });
  return Apply(op, audio, options.mix_down, out, threads);
}

class Resampler : public Stream<quern_resample, quern_resample_stream, void, float> {
 public:
  Resampler(const Integer& input_rate, const Integer& output_rate, const Integer& zero_crossings,
            const Real& kaiser_beta, const Word& quality, const Flag& mix_down,
            const Real& i16_scale)
      : Resampler(ReadOptions(input_rate, output_rate, zero_crossings, kaiser_beta, quality,
                              mix_down, i16_scale)) {
    recipe_.Keep("quality", LowerCase(quality, "quality"));
  }

  Result Whole(const ArrayLike& value, const Integer& axis, const Out& out, Threads threads) {
    const Audio audio = InputAudio(InputClips, "audio", value, axis, options_.mix_down, true);
    return Apply(OperatorFor(audio), audio, options_.mix_down, out, threads);
  }

  Result Process(const ArrayLike& value, const Integer& axis, const Out& out) {
    const Audio chunk = InputAudio(InputChunk, "samples", value, axis, options_.mix_down, false);
    return Push(OperatorFor(chunk), chunk.samples, chunk.axis, out, chunk.interleaved);
  }

  size_t Delay() const { return Ask(quern_get_resample_delay, op().get()); }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  explicit Resampler(const Options& options)
      : Stream({quern_create_resample_stream, quern_get_resample_stream_push_count,
                quern_get_resample_stream_flush_count, quern_push_typed_resample_stream,
                quern_flush_resample_stream, quern_delete_resample_stream},
               Design(options), {quern_type_f32, {}}),
        options_(options),
        other_options_(options) {
    recipe_.Keep("input_rate", options.input_rate);
    recipe_.Keep("output_rate", options.output_rate);
    recipe_.Keep("zero_crossings", options.zero_crossings);
    recipe_.Keep("kaiser_beta", options.kaiser_beta);
    recipe_.Keep("mix_down", options.mix_down);
    recipe_.Keep("i16_scale", options.i16_scale);
  }

  Operator OperatorFor(const Audio& audio) {
    const Options wanted = audio.Complete(options_);
    const auto serves = [&](const Options& options) {
      return options.sample_type == wanted.sample_type && options.channels == wanted.channels;
    };
    if (serves(options_)) {
      return op();
    }
    if (!serves(other_options_)) {
      other_ = Design(wanted);
      other_options_ = wanted;
    }
    return other_;
  }

  // For mono f32, and for the last audio that was not. The GIL guards the latter.
  Options options_;
  Options other_options_;
  Operator other_;
  Recipe recipe_;
};

QUERN_BINDINGS(module) {
  const Options defaults = quern_default_resample_options();
  const auto crossings = "zero_crossings"_a = defaults.zero_crossings;
  const auto beta = "kaiser_beta"_a = defaults.kaiser_beta;
  const auto quality = "quality"_a = "default";
  const auto mix_down = "mix_down"_a = false;
  const auto scale = "i16_scale"_a = defaults.i16_scale;
  module.def(
      "resample", Resample, "audio"_a, "input_rate"_a, "output_rate"_a, nb::kw_only(), crossings,
      beta, quality, mix_down, scale, AxisArgument(), OutArgument(), ThreadsArgument(),
      "Resamples float32 or int16 audio along `axis` or the last, to float32.\n\n"
      "At its defaults it is scipy.signal.resample_poly(audio, output_rate, input_rate, -1).\n"
      "quality='high' is flat to 91% of the lower Nyquist frequency, and 120 dB down from it on.\n"
      "`mix_down` averages the channels, which are the last axis that is not time. `i16_scale`\n"
      "multiplies int16 samples.");
  auto resampler = BindOperator<Resampler>(
      module, "Resampler", "The filter of resample(), with one stream that gives the same bits.");
  resampler
      .def(nb::init<const Integer&, const Integer&, const Integer&, const Real&, const Word&,
                    const Flag&, const Real&>(),
           "input_rate"_a, "output_rate"_a, nb::kw_only(), crossings, beta, quality, mix_down,
           scale)
      .def("__call__", &Resampler::Whole, "audio"_a, nb::kw_only(), AxisArgument(), OutArgument(),
           ThreadsArgument(),
           "Resamples whole clips along `axis` or the last. The stream is untouched.")
      .def_prop_ro("delay", &Resampler::Delay, "The most outputs that the stream holds back.");
  BindStream(
      resampler, "samples",
      "Takes the next float32 or int16 samples, and returns the outputs that they complete.\n"
      "With `axis`, the other axes are channels.");
}

}  // namespace
}  // namespace quern::python

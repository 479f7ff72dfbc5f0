#include "quern/resample.h"

#include <tuple>

#include "python/src/support/cache.h"
#include "python/src/support/recipe.h"
#include "python/src/support/stream.h"

namespace quern::python {
namespace {

using Options = quern_resample_options;

Options ReadOptions(const Integer& input_rate, const Integer& output_rate,
                    const Integer& zero_crossings, const Real& kaiser_beta) {
  Options options = quern_default_resample_options();
  options.input_rate = Count(input_rate, "input_rate", 1);
  options.output_rate = Count(output_rate, "output_rate", 1);
  options.zero_crossings = Count(zero_crossings, "zero_crossings", 1, 64);
  options.kaiser_beta = Number(kaiser_beta, "kaiser_beta", {0, 50, "from 0 to 50"});
  return options;
}

std::string Explain(quern_status status) {
  return status != quern_status_invalid_sample_rate
             ? ""
             : "input_rate and output_rate must be within " +
                   std::to_string(QUERN_MAX_RESAMPLE_RATIO) + " times each other, and at most " +
                   std::to_string(QUERN_MAX_RESAMPLE_TERM) + " in lowest terms";
}

std::shared_ptr<quern_resample> Design(const Options& options) {
  return Explained([&] { return Create(quern_create_resample, quern_delete_resample, &options); },
                   Explain);
}

Result Apply(const quern_resample* op, const ArrayLike& audio, const Integer& axis, const Out& out,
             Threads threads) {
  const Clips clips = InputClips(axis, audio, {quern_type_f32});
  const Array& x = clips.samples;
  const size_t length = x.shape(-1);
  const Output y =
      Output::Along(clips.axis, out, quern_type_f32,
                    x.WithTail(1, {Ask(quern_get_resample_output_length, op, length)}), {&x});
  Run(threads, Ask(quern_get_resample_workspace_size, op, x.Batch(1), length, threads.count),
      quern_run_resample, op, x.Batch(1), length, x.data<float>(), y.data<float>());
  return y.Finish();
}

Result Resample(const ArrayLike& audio, const Integer& input_rate, const Integer& output_rate,
                const Integer& zero_crossings, const Real& kaiser_beta, const Integer& axis,
                const Out& out, Threads threads) {
  const Options o = ReadOptions(input_rate, output_rate, zero_crossings, kaiser_beta);
  const auto op = Cached(std::tuple(o.input_rate, o.output_rate, o.zero_crossings, o.kaiser_beta),
                         [&] { return Design(o); });
  return Apply(op.get(), audio, axis, out, threads);
}

class Resampler : public Stream<quern_resample, quern_resample_stream, float, float> {
 public:
  Resampler(const Integer& input_rate, const Integer& output_rate, const Integer& zero_crossings,
            const Real& kaiser_beta)
      : Resampler(ReadOptions(input_rate, output_rate, zero_crossings, kaiser_beta)) {}

  Result Whole(const ArrayLike& audio, const Integer& axis, const Out& out, Threads threads) const {
    return Apply(op().get(), audio, axis, out, threads);
  }

  Result Process(const ArrayLike& samples, const Integer& axis, const Out& out) {
    const Clips chunk = InputChunk(axis, samples, {quern_type_f32});
    return Push(op(), chunk.samples, chunk.axis, out);
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  explicit Resampler(const Options& options)
      : Stream(QUERN_STREAM_CALLS(resample), Design(options), {quern_type_f32, {}}) {
    recipe_.Keep("input_rate", options.input_rate);
    recipe_.Keep("output_rate", options.output_rate);
    recipe_.Keep("zero_crossings", options.zero_crossings);
    recipe_.Keep("kaiser_beta", options.kaiser_beta);
  }

  Recipe recipe_;
};

QUERN_BINDINGS(module) {
  const Options defaults = quern_default_resample_options();
  const auto crossings = "zero_crossings"_a = defaults.zero_crossings;
  const auto beta = "kaiser_beta"_a = defaults.kaiser_beta;
  module.def(
      "resample", Resample, "audio"_a, "input_rate"_a, "output_rate"_a, nb::kw_only(), crossings,
      beta, AxisArgument(), OutArgument(), ThreadsArgument(),
      "Resamples float32 audio along `axis` or the last.\n\n"
      "At its defaults it is scipy.signal.resample_poly(audio, output_rate, input_rate, -1).");
  auto resampler = BindOperator<Resampler>(
      module, "Resampler", "The filter of resample(), with one stream that gives the same bits.");
  resampler
      .def(nb::init<const Integer&, const Integer&, const Integer&, const Real&>(), "input_rate"_a,
           "output_rate"_a, nb::kw_only(), crossings, beta)
      .def("__call__", &Resampler::Whole, "audio"_a, nb::kw_only(), AxisArgument(), OutArgument(),
           ThreadsArgument(),
           "Resamples whole clips along `axis` or the last. The stream is untouched.");
  BindStream(resampler, "samples",
             "Takes the next float32 samples, and returns the outputs that they complete. With\n"
             "`axis`, the other axes are channels.");
}

}  // namespace
}  // namespace quern::python

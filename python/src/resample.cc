#include "quern/resample.h"

#include "python/src/support/binding.h"
#include "python/src/support/cache.h"
#include "python/src/support/stream.h"

namespace quern::python {
namespace {

using Operator = std::shared_ptr<quern_resample>;

Operator Design(int64_t input_rate, int64_t output_rate, int64_t zero_crossings,
                double kaiser_beta) {
  quern_resample_options options = quern_default_resample_options();
  options.input_rate = Count(input_rate, "input_rate", 1);
  options.output_rate = Count(output_rate, "output_rate", 1);
  options.zero_crossings = Count(zero_crossings, "zero_crossings", 1, 64);
  options.kaiser_beta = kaiser_beta;
  if (!(kaiser_beta >= 0 && kaiser_beta <= 50)) {
    RefuseValue("kaiser_beta", "from 0 to 50", std::to_string(kaiser_beta));
  }
  return Create(quern_create_resample, quern_delete_resample, &options);
}

Result Apply(const quern_resample* op, const ArrayLike& audio, const Out& out, Threads threads) {
  const Array x = Input(audio, "audio", {quern_type_f32}, AtLeast(1));
  const size_t length = x.shape(-1);
  const Output y(out, quern_type_f32,
                 x.WithTail(1, {Ask(quern_get_resample_output_length, op, length)}), {&x});
  Run(threads, Ask(quern_get_resample_workspace_size, op, x.Batch(1), length, threads.count),
      quern_run_resample, op, x.Batch(1), length, x.data<float>(), y.data<float>());
  return y.Finish();
}

Result Resample(const ArrayLike& audio, int64_t input_rate, int64_t output_rate,
                int64_t zero_crossings, double kaiser_beta, const Out& out, Threads threads) {
  const Operator op = Cached<Design>(input_rate, output_rate, zero_crossings, kaiser_beta);
  return Apply(op.get(), audio, out, threads);
}

class Resampler : public Stream<quern_resample, quern_resample_stream, float, float> {
 public:
  Resampler(int64_t input_rate, int64_t output_rate, int64_t zero_crossings, double kaiser_beta)
      : Stream(QUERN_STREAM_CALLS(resample),
               Design(input_rate, output_rate, zero_crossings, kaiser_beta), {quern_type_f32, {}}) {
  }

  Result Whole(const ArrayLike& audio, const Out& out, Threads threads) const {
    return Apply(op(), audio, out, threads);
  }

  Result Process(const ArrayLike& samples, const Out& out) {
    return Push(Input(samples, "samples", {quern_type_f32}, 1), out);
  }
};

QUERN_BINDINGS(module) {
  const quern_resample_options defaults = quern_default_resample_options();
  const auto crossings = "zero_crossings"_a = defaults.zero_crossings;
  const auto beta = "kaiser_beta"_a = defaults.kaiser_beta;
  module.def(
      "resample", Resample, "audio"_a, "input_rate"_a, "output_rate"_a, nb::kw_only(), crossings,
      beta, OutArgument(), ThreadsArgument(),
      "Resamples the last axis of float32 audio.\n\n"
      "At its defaults it is scipy.signal.resample_poly(audio, output_rate, input_rate, -1).");
  nb::class_<Resampler>(module, "Resampler",
                        "The filter of resample(), with one stream that gives the same bits.")
      .def(nb::init<int64_t, int64_t, int64_t, double>(), "input_rate"_a, "output_rate"_a,
           nb::kw_only(), crossings, beta)
      .def("__call__", &Resampler::Whole, "audio"_a, nb::kw_only(), OutArgument(),
           ThreadsArgument(), "Resamples whole clips along the last axis. The stream is untouched.")
      .def("process", &Resampler::Process, "samples"_a, nb::kw_only(), OutArgument(),
           "Takes the next float32 samples, and returns the outputs that they complete.")
      .def("flush", &Resampler::Flush, nb::kw_only(), OutArgument(),
           "Ends the signal and returns the rest. The stream then needs a reset.")
      .def("reset", &Resampler::Reset, "Starts a new signal.");
}

}  // namespace
}  // namespace quern::python

#include "quern/resample.h"

#include <tuple>

#include "python/src/support/binding.h"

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

// Keeps the last filter, whose design takes longer than a short clip. The GIL guards it.
Result Resample(const ArrayLike& audio, int64_t input_rate, int64_t output_rate,
                int64_t zero_crossings, double kaiser_beta, const Out& out, Threads threads) {
  const std::tuple settings(input_rate, output_rate, zero_crossings, kaiser_beta);
  static std::pair<std::tuple<int64_t, int64_t, int64_t, double>, Operator> last;
  const Operator op =
      last.second && last.first == settings ? last.second : std::apply(Design, settings);
  last = {settings, op};
  return Apply(op.get(), audio, out, threads);
}

class Resampler {
 public:
  Resampler(int64_t input_rate, int64_t output_rate, int64_t zero_crossings, double kaiser_beta)
      : op_(Design(input_rate, output_rate, zero_crossings, kaiser_beta)),
        stream_(Create(quern_create_resample_stream, quern_delete_resample_stream, op_.get())) {}

  Result Whole(const ArrayLike& audio, const Out& out, Threads threads) const {
    return Apply(op_.get(), audio, out, threads);
  }

  Result Process(const ArrayLike& samples, const Out& out) {
    const Array x = Input(samples, "samples", {quern_type_f32}, 1);
    const auto lock = Lock(mutex_);
    size_t count = Ask(quern_get_resample_stream_push_count, stream_.get(), x.size());
    const Output y(out, quern_type_f32, {count}, {&x});
    Call(quern_push_resample_stream, stream_.get(), x.size(), x.data<float>(), count,
         y.data<float>(), &count);
    return y.Finish();
  }

  Result Flush(const Out& out) {
    const auto lock = Lock(mutex_);
    size_t count = Ask(quern_get_resample_stream_flush_count, stream_.get());
    const Output y(out, quern_type_f32, {count}, {});
    Call(quern_flush_resample_stream, stream_.get(), count, y.data<float>(), &count);
    return y.Finish();
  }

  void Reset() {
    const auto lock = Lock(mutex_);
    Check(quern_reset_resample_stream(stream_.get()));
  }

 private:
  Operator op_;
  std::shared_ptr<quern_resample_stream> stream_;
  std::mutex mutex_;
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

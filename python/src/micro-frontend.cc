#include "quern/micro-frontend.h"

#include <nanobind/stl/optional.h>

#include <optional>

#include "python/src/support/binding.h"

namespace quern::python {
namespace {

using Options = quern_micro_frontend_options;
using Int = std::optional<int64_t>;
using Real = std::optional<float>;
using Flag = std::optional<bool>;

template <typename T>
void SetCount(T& field, const Int& value, const char* name, int64_t min, int64_t max) {
  if (value) {
    field = static_cast<T>(Count(*value, name, min, max));
  }
}

class MicroFrontend {
 public:
  MicroFrontend(const std::string& preset, Int sample_rate, Int window_ms, Int hop_ms, Int channels,
                Real min_frequency, Real max_frequency, Int smoothing_bits, Real even_smoothing,
                Real odd_smoothing, Real min_signal_remaining, Flag pcan, Real pcan_strength,
                Real pcan_offset, Int pcan_gain_bits, Flag log, Int log_scale_shift) {
    auto o = Choice<Options>(preset, "preset",
                             {{"default", quern_default_micro_frontend_options()},
                              {"micro_speech", quern_micro_speech_micro_frontend_options()},
                              {"microwakeword", quern_microwakeword_micro_frontend_options()}});
    SetCount(o.sample_rate, sample_rate, "sample_rate", 1, INT64_MAX);
    SetCount(o.window_ms, window_ms, "window_ms", 1, INT64_MAX);
    SetCount(o.hop_ms, hop_ms, "hop_ms", 1, INT64_MAX);
    SetCount(o.channels, channels, "channels", 1, QUERN_MAX_MICRO_FRONTEND_CHANNELS);
    SetCount(o.smoothing_bits, smoothing_bits, "smoothing_bits", 0, 31);
    SetCount(o.pcan_gain_bits, pcan_gain_bits, "pcan_gain_bits", 0, 31);
    SetCount(o.log_scale_shift, log_scale_shift, "log_scale_shift", 0, 10);
    o.min_frequency = min_frequency.value_or(o.min_frequency);
    o.max_frequency = max_frequency.value_or(o.max_frequency);
    o.even_smoothing = even_smoothing.value_or(o.even_smoothing);
    o.odd_smoothing = odd_smoothing.value_or(o.odd_smoothing);
    o.min_signal_remaining = min_signal_remaining.value_or(o.min_signal_remaining);
    o.pcan = pcan.value_or(o.pcan);
    o.pcan_strength = pcan_strength.value_or(o.pcan_strength);
    o.pcan_offset = pcan_offset.value_or(o.pcan_offset);
    o.log = log.value_or(o.log);
    channels_ = o.channels;
    op_ = Create(quern_create_micro_frontend, quern_delete_micro_frontend, &o);
    stream_ =
        Create(quern_create_micro_frontend_stream, quern_delete_micro_frontend_stream, op_.get());
  }

  Result Whole(const ArrayLike& audio, const Out& out, Threads threads) const {
    const Array x = Input(audio, "audio", {quern_type_i16}, AtLeast(1));
    const size_t batch = x.Batch(1);
    const size_t length = x.shape(-1);
    const size_t frames = Ask(quern_get_micro_frontend_output_frames, op_.get(), length);
    const Output y(out, quern_type_u16, x.WithTail(1, {frames, channels_}), {&x});
    Run(threads,
        Ask(quern_get_micro_frontend_workspace_size, op_.get(), batch, length, threads.count),
        quern_run_micro_frontend, op_.get(), batch, length, x.data<int16_t>(), y.data<uint16_t>());
    return y.Finish();
  }

  Result Process(const ArrayLike& samples, const Out& out) {
    const Array x = Input(samples, "samples", {quern_type_i16}, 1);
    const auto lock = Lock(mutex_);
    size_t frames = Ask(quern_get_micro_frontend_stream_push_count, stream_.get(), x.size());
    const Output y(out, quern_type_u16, {frames, channels_}, {&x});
    Call(quern_push_micro_frontend_stream, stream_.get(), x.size(), x.data<int16_t>(), frames,
         y.data<uint16_t>(), &frames);
    return y.Finish();
  }

  Result Flush(const Out& out) {
    const auto lock = Lock(mutex_);
    size_t frames = 0;
    const Output y(out, quern_type_u16, {frames, channels_}, {});
    Check(quern_flush_micro_frontend_stream(stream_.get(), 0, nullptr, &frames));
    return y.Finish();
  }

  void Reset() {
    const auto lock = Lock(mutex_);
    Check(quern_reset_micro_frontend_stream(stream_.get()));
  }

 private:
  size_t channels_;
  std::shared_ptr<quern_micro_frontend> op_;
  std::shared_ptr<quern_micro_frontend_stream> stream_;
  std::mutex mutex_;
};

QUERN_BINDINGS(module) {
  const auto option = [](const char* name) { return nb::arg(name) = nb::none(); };
  nb::class_<MicroFrontend>(
      module, "MicroFrontend",
      "TensorFlow Lite Micro's integer microfrontend, bit for bit, with one stream.")
      .def(nb::init<const std::string&, Int, Int, Int, Int, Real, Real, Int, Real, Real, Real, Flag,
                    Real, Real, Int, Flag, Int>(),
           "preset"_a = "default", nb::kw_only(), option("sample_rate"), option("window_ms"),
           option("hop_ms"), option("channels"), option("min_frequency"), option("max_frequency"),
           option("smoothing_bits"), option("even_smoothing"), option("odd_smoothing"),
           option("min_signal_remaining"), option("pcan"), option("pcan_strength"),
           option("pcan_offset"), option("pcan_gain_bits"), option("log"),
           option("log_scale_shift"),
           "The preset is 'default', 'micro_speech' or 'microwakeword'. Keywords override it, and\n"
           "are the options of <quern/micro-frontend.h>.")
      .def("__call__", &MicroFrontend::Whole, "audio"_a, nb::kw_only(), OutArgument(),
           ThreadsArgument(),
           "From whole int16 clips [..., samples] to uint16 [..., frames, channels].\n\n"
           "Each clip starts afresh, and the stream is untouched.")
      .def("process", &MicroFrontend::Process, "samples"_a, nb::kw_only(), OutArgument(),
           "Takes the next int16 samples, and returns the frames that they complete, as uint16\n"
           "[frames, channels]. pymicro-features gives these values times 0.0390625.")
      .def("flush", &MicroFrontend::Flush, nb::kw_only(), OutArgument(),
           "Ends the signal, which gives no frame. The stream then needs a reset.")
      .def("reset", &MicroFrontend::Reset, "Drops the samples held and zeroes the noise levels.");
}

}  // namespace
}  // namespace quern::python

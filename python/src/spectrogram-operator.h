// What the bindings of the STFT, the log-mel and the MFCC share: whole clips and a stream, with a C
// operator for each type of sample.
#ifndef QUERN_PYTHON_SPECTROGRAM_OPERATOR_H
#define QUERN_PYTHON_SPECTROGRAM_OPERATOR_H

#include <map>

#include "python/src/frame-settings.h"
#include "python/src/support/stream.h"

namespace quern::python {

template <typename Options, typename Op, typename State>
struct SpectrogramCalls {
  quern_status (*create)(const Options*, Op**);
  quern_status (*output_frames)(const Op*, size_t, size_t*);
  quern_status (*workspace_size)(const Op*, size_t, size_t, size_t*);
  quern_status (*run)(const Op*, size_t, size_t, const void*, size_t, float*, size_t, void*, size_t,
                      const quern_threads*);
  void (*destroy)(Op*);
  StreamCalls<Op, State, void, float> stream;
};

#define QUERN_SPECTROGRAM_CALLS(name)                                                         \
  {                                                                                           \
    quern_create_##name, quern_get_##name##_output_frames, quern_get_##name##_workspace_size, \
        quern_run_##name##_batch, quern_delete_##name, QUERN_STREAM_CALLS(name)               \
  }

// A step on one whole clip's values, as quern_clamp_whisper_log_mel().
using LastStep = quern_status (*)(size_t, const float*, float*);

// The GIL guards its members, and is released by each call into the library.
template <typename Options, typename Op, typename State>
class SpectrogramOperator : public Stream<Op, State, void, float> {
 public:
  using Calls = SpectrogramCalls<Options, Op, State>;

  // `explain` is as for Explained().
  template <typename Explain>
  SpectrogramOperator(const Calls& calls, const FrameSettings<Options>& settings, Results results,
                      Explain explain)
      : Stream<Op, State, void, float>(
            calls.stream,
            Explained([&] { return Create(calls.create, calls.destroy, &settings.options); },
                      explain),
            std::move(results)),
        calls_(calls),
        settings_(settings),
        operators_{{settings.options.sample_type, this->op()}} {
    this->clip_length_ = settings.options.clip_length;
  }

  Result Whole(const ArrayLike& audio, const Integer& axis, const Out& out, Threads threads,
               LastStep last = nullptr) {
    const Array x = InputClips(axis, audio, kSampleTypes).samples;
    const Op* op = Operator(x.type()).get();
    const size_t length = x.shape(-1);
    const size_t frames = Ask(calls_.output_frames, op, length);
    const size_t workspace_size = Ask(calls_.workspace_size, op, length, threads.count);
    const Results& results = this->results();
    const Output y(out, results.type, results.ShapeFor(frames, x.WithTail(1, {})), {&x});
    const size_t clip_size = frames * results.each[0] * (results.type == kComplex64 ? 2 : 1);
    Run(threads, workspace_size, calls_.run, op, x.Batch(1), length, x.data(), length,
        y.data<float>(), clip_size);
    for (size_t i = 0; last != nullptr && i < y.size(); i += clip_size) {
      Call(last, clip_size, y.data<float>() + i, y.data<float>() + i);
    }
    return y.Finish();
  }

  Result Process(const ArrayLike& samples, const Integer& axis, const Out& out) {
    const Array x = InputChunk(axis, samples, kSampleTypes).samples;
    return this->Push(Operator(x.type()), x, -1, out);
  }

  const FrameSettings<Options>& settings() const { return settings_; }
  nb::dict Arguments() const { return settings_.recipe.Arguments(); }

 private:
  static constexpr Types kSampleTypes = {quern_type_f32, quern_type_i16, quern_type_f16};

  const std::shared_ptr<Op>& Operator(quern_type type) {
    if (operators_.count(type) == 0) {
      Options options = settings_.options;
      options.sample_type = type;
      operators_.emplace(type, Create(calls_.create, calls_.destroy, &options));
    }
    return operators_.at(type);
  }

  Calls calls_;
  FrameSettings<Options> settings_;
  std::map<quern_type, std::shared_ptr<Op>> operators_;
};

template <typename Class>
void BindSpectrogramMethods(nb::class_<Class>& binding) {
  binding
      .def(
          "__call__",
          [](Class& self, const ArrayLike& audio, const Integer& axis, const Out& out,
             Threads threads) { return self.Whole(audio, axis, out, threads); },
          "audio"_a, nb::kw_only(), AxisArgument(), OutArgument(), ThreadsArgument(),
          "Takes whole clips of float32, int16 or float16, along `axis` or the last. The other\n"
          "axes come first in the result. The stream is untouched.")
      .def_prop_ro("dropped_count", &Class::DroppedCount,
                   "How many samples the stream has dropped beyond clip_length, since its reset.");
  BindStream(binding, "samples",
             "Takes the next samples, of the first chunk's type, and returns the frames that they\n"
             "complete. With `axis`, the other axes are channels, and come first in the result.");
}

}  // namespace quern::python

#endif

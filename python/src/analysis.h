// What the bindings of the STFT and the log-mel share: their framing options, and an operator for
// each type of sample.
#ifndef QUERN_PYTHON_ANALYSIS_H
#define QUERN_PYTHON_ANALYSIS_H

#include <nanobind/stl/optional.h>

#include <map>
#include <optional>

#include "python/src/support/binding.h"
#include "python/src/support/stream.h"
#include "quern/stft.h"

namespace quern::python {

using Int = std::optional<int64_t>;
using Real = std::optional<float>;
using Word = std::optional<std::string>;
QUERN_HINTED_OBJECT(Window, "str | quern.typing.ArrayLike");

inline void SetCount(size_t& field, const Int& value, const char* name, int64_t min = 1,
                     int64_t max = INT64_MAX) {
  field = value ? Count(*value, name, min, max) : field;
}

template <typename T>
void SetChoice(T& field, const Word& value, const char* name,
               std::initializer_list<std::pair<const char*, T>> choices) {
  field = value ? Choice(*value, name, choices) : field;
}

// Options with the values of their custom window. Arguments that are None change nothing.
template <typename Options>
struct Settings {
  Options options;
  std::vector<float> window_values = {};

  void SetFrames(Int fft_size, Int hop, Int window_length, const Window& window,
                 const Word& framing) {
    SetCount(options.fft_size, fft_size, "fft_size", 2, QUERN_MAX_FFT_SIZE);
    SetCount(options.hop, hop, "hop", 1, QUERN_MAX_FFT_SIZE);
    SetCount(options.window_length, window_length, "window_length");
    SetChoice(options.framing, framing, "framing",
              {{"centered", quern_framing_centered},
               {"uncentered", quern_framing_uncentered},
               {"whisper", quern_framing_whisper},
               {"kaldi_snip_edges", quern_framing_kaldi_snip_edges},
               {"kaldi_keep_edges", quern_framing_kaldi_keep_edges}});
    if (nb::isinstance<nb::str>(window)) {
      SetChoice(options.window, nb::cast<std::string>(window), "window",
                {{"hann", quern_window_hann},
                 {"hamming", quern_window_hamming},
                 {"rectangular", quern_window_rectangular},
                 {"povey", quern_window_povey}});
    } else if (!window.is_none()) {
      const Array values = Floats(window, "window", 1);
      if (values.size() == 0 || (window_length && values.size() != options.window_length)) {
        RefuseValue("window", "window_length values, at least one", Describe(values.shape()));
      }
      window_values.assign(values.data<float>(), values.data<float>() + values.size());
      options.window = quern_window_custom;
      options.window_length = values.size();
    }
  }

  void SetSamples(const Word& pad_mode, const Word& spectrum, Int clip_length, Real i16_scale) {
    SetChoice(options.pad_mode, pad_mode, "pad_mode",
              {{"constant", quern_pad_mode_constant},
               {"reflect", quern_pad_mode_reflect},
               {"symmetric", quern_pad_mode_symmetric},
               {"edge", quern_pad_mode_edge}});
    SetChoice(options.spectrum, spectrum, "spectrum",
              {{"complex", quern_spectrum_complex},
               {"magnitude", quern_spectrum_magnitude},
               {"power", quern_spectrum_power}});
    SetCount(options.clip_length, clip_length, "clip_length", 0);
    options.i16_scale = i16_scale.value_or(options.i16_scale);
  }

  Options For(quern_type sample_type) const {
    Options typed = options;
    typed.custom_window = window_values.data();
    typed.sample_type = sample_type;
    return typed;
  }
};

template <typename Options, typename Op, typename State>
struct AnalysisCalls {
  quern_status (*create)(const Options*, Op**);
  quern_status (*output_frames)(const Op*, size_t, size_t*);
  quern_status (*workspace_size)(const Op*, size_t, size_t, size_t*);
  quern_status (*run)(const Op*, size_t, const void*, float*, void*, size_t, const quern_threads*);
  void (*destroy)(Op*);
  StreamCalls<Op, State, void, float> stream;
};

#define QUERN_ANALYSIS_CALLS(name)                                                            \
  {                                                                                           \
    quern_create_##name, quern_get_##name##_output_frames, quern_get_##name##_workspace_size, \
        quern_run_##name, quern_delete_##name, QUERN_STREAM_CALLS(name)                       \
  }

// A step on one whole clip's values, as quern_clamp_whisper_log_mel().
using LastStep = quern_status (*)(size_t, const float*, float*);

// The GIL guards its members, and is released by each call into the library.
template <typename Options, typename Op, typename State>
class Analysis {
 public:
  using Calls = AnalysisCalls<Options, Op, State>;

  Analysis(const Calls& calls, Settings<Options> settings, Results results)
      : calls_(calls), settings_(std::move(settings)), results_(std::move(results)) {
    Operator(quern_type_f32);
  }

  Result Whole(const ArrayLike& audio, const Out& out, Threads threads, LastStep last = nullptr) {
    const Array x = Samples(audio, "audio", AtLeast(1));
    const auto op = Operator(x.type());
    const size_t length = x.shape(-1);
    const size_t frames = Ask(calls_.output_frames, op.get(), length);
    const size_t workspace_size = Ask(calls_.workspace_size, op.get(), length, threads.count);
    const Output y(out, results_.type, results_.ShapeFor(frames, x.WithTail(1, {})), {&x});
    const size_t clip_bytes = length * (x.type() == quern_type_f32 ? 4 : 2);
    const size_t clip_floats = frames * results_.each[0] * (results_.type == kComplex64 ? 2 : 1);
    for (size_t i = 0; clip_floats != 0 && i < x.Batch(1); i++) {
      float* values = y.data<float>() + i * clip_floats;
      Run(threads, workspace_size, calls_.run, op.get(), length, x.data<char>() + i * clip_bytes,
          values);
      if (last != nullptr) {
        Call(last, clip_floats, values, values);
      }
    }
    return y.Finish();
  }

  Result Process(const ArrayLike& samples, const Out& out) {
    const auto lock = Lock(mutex_);
    const Array x = signal_type_ ? Input(samples, "samples", {*signal_type_}, 1)
                                 : Samples(samples, "samples", 1);
    Result result = StreamOf(x.type()).Push(x, out);
    signal_type_ = x.type();
    return result;
  }

  Result Flush(const Out& out) {
    const auto lock = Lock(mutex_);
    const quern_type type = signal_type_.value_or(quern_type_f32);
    Result result = StreamOf(type).Flush(out);
    signal_type_ = type;
    return result;
  }

  void Reset() {
    const auto lock = Lock(mutex_);
    if (signal_type_) {
      StreamOf(*signal_type_).Reset();
    }
    signal_type_.reset();
  }

 private:
  using TypedStream = Stream<Op, State, void, float>;

  static Array Samples(const ArrayLike& values, const char* name, Rank rank) {
    return Input(values, name, {quern_type_f32, quern_type_i16, quern_type_f16}, rank);
  }

  std::shared_ptr<Op> Operator(quern_type type) {
    if (operators_.count(type) == 0) {
      const Options options = settings_.For(type);
      operators_.emplace(type, Create(calls_.create, calls_.destroy, &options));
    }
    return operators_.at(type);
  }

  TypedStream& StreamOf(quern_type type) {
    return streams_.try_emplace(type, calls_.stream, Operator(type), results_).first->second;
  }

  Calls calls_;
  Settings<Options> settings_;
  Results results_;
  std::map<quern_type, std::shared_ptr<Op>> operators_;
  // The mutex guards the rest. A signal keeps the type of its first chunk.
  std::mutex mutex_;
  std::map<quern_type, TypedStream> streams_;
  std::optional<quern_type> signal_type_;
};

template <typename Class>
void BindAnalysisMethods(nb::class_<Class>& binding) {
  binding
      .def(
          "__call__",
          [](Class& self, const ArrayLike& audio, const Out& out, Threads threads) {
            return self.Whole(audio, out, threads);
          },
          "audio"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
          "Takes whole clips of float32, int16 or float16, along the last axis. The stream is "
          "untouched.")
      .def("process", &Class::Process, "samples"_a, nb::kw_only(), OutArgument(),
           "Takes the next samples, of the first chunk's type, and returns the frames that they "
           "complete.")
      .def("flush", &Class::Flush, nb::kw_only(), OutArgument(),
           "Ends the signal and returns its last frames. The stream then needs a reset.")
      .def("reset", &Class::Reset, "Starts a new signal.");
}

}  // namespace quern::python

#endif

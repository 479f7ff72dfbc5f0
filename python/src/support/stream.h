#ifndef QUERN_PYTHON_SUPPORT_STREAM_H
#define QUERN_PYTHON_SUPPORT_STREAM_H

#include <optional>

#include "python/src/support/clips.h"
#include "python/src/support/turns.h"

namespace quern::python {

// The C functions of one kind of stream.
template <typename Op, typename State, typename In, typename Value>
struct StreamCalls {
  quern_status (*create)(const Op*, State**);
  quern_status (*push_count)(const State*, size_t, size_t*);
  quern_status (*flush_count)(const State*, size_t*);
  quern_status (*push)(State*, size_t, const In*, size_t, Value*, size_t*);
  quern_status (*flush)(State*, size_t, Value*, size_t*);
  void (*destroy)(State*);
};

#define QUERN_STREAM_CALLS(name)                                           \
  {                                                                        \
    quern_create_##name##_stream, quern_get_##name##_stream_push_count,    \
        quern_get_##name##_stream_flush_count, quern_push_##name##_stream, \
        quern_flush_##name##_stream, quern_delete_##name##_stream          \
  }

// What an operator gives for a count of frames or samples.
struct Results {
  quern_type type;
  // The shape of one. The count is the first axis or, if `count_last`, the last.
  Shape each;
  bool count_last = false;

  Shape ShapeFor(size_t count, Shape batch = {}) const {
    batch.reserve(batch.size() + each.size() + 1);
    const auto first = batch.insert(batch.end(), each.begin(), each.end());
    batch.insert(count_last ? batch.end() : first, count);
    return batch;
  }
};

// The stream of an operator object: one C stream for each channel. Its calls take turns.
template <typename Op, typename State, typename In, typename Value>
class Stream {
 public:
  using Calls = StreamCalls<Op, State, In, Value>;

  // One channel of a chunk has `input_rank` axes, of which the first is its count.
  Stream(const Calls& calls, std::shared_ptr<Op> op, Results results, size_t input_rank = 1)
      : calls_(calls), op_(std::move(op)), results_(std::move(results)), input_rank_(input_rank) {}

  Result Flush(const Out& out) {
    const auto turn = turns_.Take();
    CheckOpen();
    const Signal signal = signal_ ? *signal_ : Begin(op_, quern_type_f32, {});
    const size_t count = Ask(calls_.flush_count, signal.states[0].get());
    const Output y = MakeOutput(signal, signal.axis, count, out, {});
    ForEachChannel(signal, y, [&](State* state, size_t /*channel*/, Value* values, size_t* given) {
      return calls_.flush(state, count, values, given);
    });
    signal_.reset();
    phase_ = Phase::kFlushed;
    return y.Finish();
  }

  void Reset() {
    const auto turn = turns_.Take();
    signal_.reset();
    phase_ = Phase::kOpen;
    taken_ = 0;
  }

  uint64_t DroppedCount() const {
    return clip_length_ != 0 && taken_ > clip_length_ ? taken_ - clip_length_ : 0;
  }

  // For pickles, which hold no samples. The copy of a stream that is within a signal cannot go on
  // with it, and says so until it is reset.
  bool IsWithinSignal() const { return (signal_ && taken_ != 0) || phase_ == Phase::kLost; }
  void LoseSignal() { phase_ = Phase::kLost; }

 protected:
  const std::shared_ptr<Op>& op() const { return op_; }
  const Results& results() const { return results_; }

  // The axes of `x` before a channel's own are the channels. The caller sees the last axis of the
  // result at `axis`. `op` is the operator for the type of `x`, and is kept alive. If it `mixes`,
  // `x` has a further last axis, of channels that one C stream takes together.
  Result Push(const std::shared_ptr<Op>& op, const Array& x, int axis, const Out& out,
              bool mixes = false) {
    const auto turn = turns_.Take();
    CheckOpen();
    const size_t rank = input_rank_ + (mixes ? 1 : 0);
    const Shape channels = x.WithTail(rank, {});
    const Shape input_channels = mixes ? x.WithTail(rank, {x.shape(-1)}) : channels;
    // A refused chunk begins no signal.
    std::optional<Signal> begun;
    Signal& signal = signal_ ? *signal_ : begun.emplace(Begin(op, x.type(), channels));
    if (begun) {
      signal.input_channels = input_channels;
    }
    CheckContinues(signal, x.type(), input_channels);
    const size_t length = x.shape(-static_cast<int>(rank));
    const size_t count = Ask(calls_.push_count, signal.states[0].get(), length);
    const Output y = MakeOutput(signal, axis, count, out, {&x});
    WarnOfCut(length);
    const size_t step = x.size() / signal.states.size();
    ForEachChannel(signal, y, [&](State* state, size_t channel, Value* values, size_t* given) {
      return calls_.push(state, length, static_cast<const In*>(x.At(channel * step)), count, values,
                         given);
    });
    taken_ += length;
    signal.axis = axis;
    if (begun) {
      signal_ = std::move(begun);
    }
    return y.Finish();
  }

  // Where the operator cuts a signal, or 0.
  size_t clip_length_ = 0;

 private:
  enum class Phase { kOpen, kFlushed, kLost };

  struct Signal {
    std::shared_ptr<Op> op;
    std::vector<std::shared_ptr<State>> states;
    quern_type type;
    Shape channels;
    Shape input_channels;
    int axis = -1;
  };

  Signal Begin(const std::shared_ptr<Op>& op, quern_type type, const Shape& channels) const {
    constexpr size_t kMostChannels = 1024;
    const size_t count = Product(channels);
    if (count < 1 || count > kMostChannels) {
      RefuseValue("a chunk", "of 1 to " + std::to_string(kMostChannels) + " channels",
                  std::to_string(count) + ": axis= names the axis of time");
    }
    Signal signal = {op, {}, type, channels, channels};
    for (size_t i = 0; i < count; i++) {
      signal.states.push_back(Create(calls_.create, calls_.destroy, op.get()));
    }
    return signal;
  }

  void CheckOpen() const {
    if (phase_ == Phase::kLost) {
      throw nb::value_error(
          "the stream was copied or pickled within a signal, whose samples are not stored: reset "
          "it first");
    }
    Check(phase_ == Phase::kFlushed ? quern_status_stream_ended : quern_status_success);
  }

  static void CheckContinues(const Signal& signal, quern_type type, const Shape& channels) {
    const char* reason = ": the first chunk decides, until a reset";
    if (type != signal.type) {
      RefuseType("samples", NameOf(signal.type), NameOf(type) + std::string(reason));
    }
    if (channels != signal.input_channels) {
      RefuseValue("a chunk's channels", "of shape " + Describe(signal.input_channels),
                  Describe(channels) + reason);
    }
  }

  // Once, for the chunk that passes the end.
  void WarnOfCut(size_t length) const {
    if (clip_length_ != 0 && taken_ <= clip_length_ && taken_ + length > clip_length_ &&
        PyErr_WarnFormat(PyExc_RuntimeWarning, 1,
                         "the stream drops every sample after its first %zu: pass clip_length=0 "
                         "for a signal of any length",
                         clip_length_) != 0) {
      throw nb::python_error();
    }
  }

  Output MakeOutput(const Signal& signal, int axis, size_t count, const Out& out,
                    Others others) const {
    return Output::Along(axis, out, results_.type, results_.ShapeFor(count, signal.channels),
                         others);
  }

  // The channels are in step, so if the first does not fail, none does.
  template <typename Step>
  static void ForEachChannel(const Signal& signal, const Output& y, Step step) {
    CallUndivided([&] {
      const size_t count = signal.states.size();
      quern_status status = quern_status_success;
      for (size_t i = 0, given = 0; i < count && status == quern_status_success; i++) {
        status = step(signal.states[i].get(), i, static_cast<Value*>(y.At(i * (y.size() / count))),
                      &given);
      }
      return status;
    });
  }

  Calls calls_;
  std::shared_ptr<Op> op_;
  Results results_;
  size_t input_rank_;
  Turns turns_;
  // These change only with both a turn and the GIL.
  Phase phase_ = Phase::kOpen;
  std::optional<Signal> signal_;
  uint64_t taken_ = 0;
};

// Binds a class's Process(), whose chunk is called `input`, and what it has from Stream.
template <typename Class>
void BindStream(nb::class_<Class>& binding, const char* input, const char* process_docstring) {
  binding
      .def("process", &Class::Process, nb::arg(input), nb::kw_only(), AxisArgument(), OutArgument(),
           process_docstring)
      .def("flush", &Class::Flush, nb::kw_only(), OutArgument(),
           "Ends the signal and returns the rest, laid out as the last chunk's result was. The\n"
           "stream then needs a reset.")
      .def("reset", &Class::Reset, "Starts a new signal.")
      .def("_is_within_signal", &Class::IsWithinSignal)
      .def("_lose_signal", &Class::LoseSignal);
}

}  // namespace quern::python

#endif

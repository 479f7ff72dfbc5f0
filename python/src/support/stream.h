#ifndef QUERN_PYTHON_SUPPORT_STREAM_H
#define QUERN_PYTHON_SUPPORT_STREAM_H

#include "python/src/support/arrays.h"
#include "python/src/support/calls.h"

namespace quern::python {

// The C functions of one kind of stream.
template <typename Op, typename State, typename In, typename Value>
struct StreamCalls {
  quern_status (*create)(const Op*, State**);
  quern_status (*push_count)(const State*, size_t, size_t*);
  quern_status (*flush_count)(const State*, size_t*);
  quern_status (*push)(State*, size_t, const In*, size_t, Value*, size_t*);
  quern_status (*flush)(State*, size_t, Value*, size_t*);
  quern_status (*reset)(State*);
  void (*destroy)(State*);
};

#define QUERN_STREAM_CALLS(name)                                                               \
  {                                                                                            \
    quern_create_##name##_stream, quern_get_##name##_stream_push_count,                        \
        quern_get_##name##_stream_flush_count, quern_push_##name##_stream,                     \
        quern_flush_##name##_stream, quern_reset_##name##_stream, quern_delete_##name##_stream \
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

// A stream whose calls take turns. It keeps its operator alive.
template <typename Op, typename State, typename In, typename Value>
class Stream {
 public:
  using Calls = StreamCalls<Op, State, In, Value>;

  Stream(const Calls& calls, std::shared_ptr<Op> op, Results results)
      : calls_(calls),
        op_(std::move(op)),
        state_(Create(calls.create, calls.destroy, op_.get())),
        results_(std::move(results)) {}

  const Op* op() const { return op_.get(); }
  const Results& results() const { return results_; }

  // The first axis of `x` is its count.
  Result Push(const Array& x, const Out& out) {
    const auto lock = Lock(mutex_);
    size_t count = Ask(calls_.push_count, state_.get(), x.shape(0));
    const Output y(out, results_.type, results_.ShapeFor(count), {&x});
    Call(calls_.push, state_.get(), x.shape(0), x.data<In>(), count, y.data<Value>(), &count);
    return y.Finish();
  }

  Result Flush(const Out& out) {
    const auto lock = Lock(mutex_);
    size_t count = Ask(calls_.flush_count, state_.get());
    const Output y(out, results_.type, results_.ShapeFor(count), {});
    Call(calls_.flush, state_.get(), count, y.data<Value>(), &count);
    return y.Finish();
  }

  void Reset() {
    const auto lock = Lock(mutex_);
    Check(calls_.reset(state_.get()));
  }

 private:
  Calls calls_;
  std::shared_ptr<Op> op_;
  std::shared_ptr<State> state_;
  Results results_;
  std::mutex mutex_;
};

}  // namespace quern::python

#endif

// One use of an operator, from create to delete, with arguments drawn from a string of bytes. Most
// arguments are ordinary, and about one in twenty is extreme. The seeded tests, the fuzzer and the
// thread tests all run the same trials.
//
// A trial aborts if the library breaks a rule of <quern/base.h>. Its buffers have exactly the size
// that its arguments imply, so that AddressSanitizer sees any stray access.
#ifndef QUERN_TEST_ROBUSTNESS_TRIAL_H
#define QUERN_TEST_ROBUSTNESS_TRIAL_H

#include <quern.h>

#include <cstring>
#include <functional>
#include <initializer_list>
#include <memory>
#include <vector>

namespace quern::test {

using Bytes = std::vector<uint8_t>;

// These saturate.
size_t Product(std::initializer_list<size_t> factors);
size_t Sum(size_t a, size_t b);
// The bytes from the first element of strided rows to the last.
size_t Span(size_t rows, size_t stride, size_t columns, size_t element_size);
// 1 for a value that names no type.
size_t SizeOf(int type);

// The arguments that end every run call.
struct Call {
  void* output;
  void* workspace;
  size_t workspace_size;
  const quern_threads* threads;

  float* floats() const { return static_cast<float*>(output); }
};

// The calls of one stream, with untyped pointers.
struct StreamCalls {
  std::function<quern_status(void** stream)> create;
  std::function<quern_status(void* stream, size_t count, size_t* output_count)> count;
  std::function<quern_status(void* stream, size_t count, const void* input, size_t capacity,
                             void* output, size_t* output_count)>
      push;
  std::function<quern_status(void* stream, size_t capacity, void* output, size_t* count)> flush;
  std::function<quern_status(void* stream)> reset;
  std::function<void(void* stream)> destroy;
};

// Random arguments for one trial.
Bytes SeededArguments(uint64_t seed);

// What the trials reached, so that a test can show that it tested something.
struct Tally {
  size_t runs = 0;
  size_t refusals = 0;
  size_t oversize_refusals = 0;
  size_t failed_allocations = 0;
  size_t overlaps = 0;
  size_t runs_in_place = 0;
};

class Trial {
 public:
  using Operator = void (*)(Trial&);
  using RunCall = std::function<quern_status(const Call&)>;

  // Makes each allocation of each create fail in turn, before the create that succeeds.
  bool fail_allocations = false;
  // The threads that run the operator at once. Above 1, its tasks get threads of their own too.
  size_t callers = 1;
  Tally tally;

  // Returns early where a create is refused, or valid arguments would take too long.
  void Try(Operator op, Bytes arguments);

  // Ordinary values are from `low` to `high`, both included.
  size_t Size(size_t low, size_t high);
  float Real(float low, float high);
  bool Flag();
  // A value that is never extreme.
  size_t Plain(size_t low, size_t high);
  size_t Among(std::initializer_list<size_t> values);

  // C++ may not hold an enum's invalid values, so they go straight to the field.
  template <typename Enum>
  int Choose(Enum& field, std::initializer_list<Enum> values) {
    const size_t index = Size(0, values.size() - 1);
    const int value = index < values.size() ? values.begin()[index] : static_cast<int>(index);
    std::memcpy(&field, &value, sizeof field);
    return value;
  }

  // A buffer of made-up values, which lasts as long as the trial. One beyond QUERN_MAX_BUFFER_SIZE
  // is a single byte, which the call must refuse without reading. Those drawn after the create are
  // the run's inputs, and now and then one lies within another.
  void* Input(size_t size, int type);
  const float* Floats(size_t count) {
    return static_cast<const float*>(Input(Product({count, sizeof(float)}), quern_type_f32));
  }

  // Says that the run works in place if its output is exactly this input, which may be NULL.
  void MayBeOutput(const void* input);
  // The same for each of a run's two inputs, which have one size, and for both if they are one.
  void EitherMayBeOutput(const void* a, const void* b);

  // Ends the trial if it would take more than a few million steps.
  void Costs(size_t steps) const;

  template <typename Op, typename Create, typename... Arguments>
  std::shared_ptr<Op> Make(void (*destroy)(Op*), Create create, Arguments... arguments) {
    void* op =
        Created([&](void** out) { return create(arguments..., reinterpret_cast<Op**>(out)); });
    return {static_cast<Op*>(op), destroy};
  }

  // The answer to a query, or 0 if it is refused.
  template <typename Query, typename... Arguments>
  static size_t Ask(const Query& query, Arguments... arguments) {
    size_t answer = 0;
    return query(arguments..., &answer) == quern_status_success ? answer : 0;
  }

  // Binds the first arguments of a workspace query, for Run.
  template <typename Query, typename... Arguments>
  static std::function<size_t(size_t)> Workspace(Query query, Arguments... arguments) {
    return [=](size_t thread_count) { return Ask(query, arguments..., thread_count); };
  }

  // Runs on one thread, then with several tasks from each caller, and compares the bits. Then
  // lays the output and the workspace over each other and over each input, which must be refused.
  // `workspace_size` takes a thread count, and is empty for an operator that needs no workspace.
  void Run(size_t output_size, const std::function<size_t(size_t)>& workspace_size,
           const RunCall& run);

  // Gives each caller a stream, and feeds them the same chunks, flushes and resets. The sizes are
  // the bytes of one unit of input and of output, and `cost` is the steps in a unit of output.
  void Stream(const StreamCalls& calls, int type, size_t input_size, size_t output_size,
              size_t longest_chunk, size_t cost);

 private:
  // An input of the run that is neither empty nor beyond the limit.
  struct RunInput {
    uint8_t* data;
    size_t size;
    int type;
    bool shares_memory = false;
    bool may_be_output = false;

    bool WorksInPlace() const { return may_be_output && !shares_memory; }
  };

  uint8_t Byte();
  bool Extreme();
  size_t Allocatable(size_t size);
  void* Created(const std::function<quern_status(void**)>& create);
  void Record(quern_status status);
  void ForEachCaller(const std::function<void(size_t)>& job) const;
  uint8_t* WithinEarlierInput(size_t size, int type);

  // In overlaps.cc. Each takes a call that succeeds with separate buffers.
  void RequireOverlap(quern_status status);
  void TryOverlaps(const RunCall& run, size_t output_size, size_t workspace_size,
                   const quern_threads* threads);
  void TryNeighbours(const RunCall& run, const Bytes& expected, size_t workspace_size,
                     const quern_threads* threads) const;
  void TryInPlace(const RunCall& run, const Bytes& expected, size_t workspace_size,
                  const quern_threads* threads);
  void TryPushOverlaps(const std::function<quern_status(void* output)>& push, size_t output_size);

  Bytes arguments_;
  size_t position_ = 0;
  std::vector<Bytes> inputs_;
  std::vector<RunInput> run_inputs_;
  // The values of the inputs are any bits at all, NaNs included.
  bool wild_ = false;
  bool has_oversize_buffer_ = false;
  bool has_empty_input_ = false;
};

}  // namespace quern::test

#endif

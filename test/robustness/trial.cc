#include "test/robustness/trial.h"

#include <limits>
#include <thread>

#include "test/robustness/allocations.h"
#include "test/robustness/rules.h"
#include "test/support/random.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

constexpr size_t kLargestBuffer = 256 << 10;
constexpr size_t kLargestWorkspace = 16 << 20;
constexpr size_t kMostSteps = 4'000'000;

struct Abandoned {};

void InReverse(void*, quern_task_fn task, void* context, size_t count) {
  while (count > 0) {
    task(context, --count);
  }
}

// What a call gave. A buffer of no bytes is NULL.
struct Outcome {
  quern_status status = quern_status_success;
  Bytes output;

  Outcome() = default;
  Outcome(size_t size, const std::function<quern_status(void*)>& call) : output(size, kUnwritten) {
    const size_t attempts = ThreadAllocations().attempts;
    status = call(output.data());
    Require(ThreadAllocations().attempts == attempts, "only create allocates");
    Require(status == quern_status_success || output == Bytes(size, kUnwritten),
            "a call that fails writes nothing");
  }
};

}  // namespace

size_t Product(std::initializer_list<size_t> factors) {
  size_t product = 1;
  for (const size_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product)) {
      product = SIZE_MAX;
    }
  }
  return product;
}

size_t Sum(size_t a, size_t b) { return a + b < a ? SIZE_MAX : a + b; }

size_t Span(size_t rows, size_t stride, size_t columns, size_t element_size) {
  const size_t count = rows == 0 || columns == 0 ? 0 : Sum(Product({rows - 1, stride}), columns);
  return Product({count, element_size});
}

size_t SizeOf(int type) {
  const size_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 2, 2, 4};
  return type >= 0 && type <= quern_type_f32 ? sizes[type] : 1;
}

Bytes SeededArguments(uint64_t seed) {
  Random random(seed);
  Bytes arguments(256);
  for (uint8_t& byte : arguments) {
    byte = static_cast<uint8_t>(random.Bits());
  }
  return arguments;
}

void Trial::Try(Operator op, Bytes arguments) {
  arguments_ = std::move(arguments);
  position_ = 0;
  inputs_.clear();
  run_inputs_.clear();
  has_oversize_buffer_ = has_empty_input_ = false;
  wild_ = Plain(0, 3) == 3;
  try {
    op(*this);
  } catch (Abandoned) {  // NOLINT(bugprone-empty-catch)
  }
  Require(ThreadAllocations().live == 0, "delete frees all that create allocated");
}

uint8_t Trial::Byte() { return position_ < arguments_.size() ? arguments_[position_++] : 0; }

bool Trial::Extreme() { return Byte() >= 244; }

bool Trial::Flag() { return Byte() % 2 == 1; }

size_t Trial::Plain(size_t low, size_t high) {
  const size_t bits = Byte();
  return low + (high - low < 256 ? bits : bits + 256 * size_t{Byte()}) % (high - low + 1);
}

size_t Trial::Size(size_t low, size_t high) {
  if (!Extreme()) {
    return Plain(low, high);
  }
  // The last two wrap to small numbers when they are multiplied.
  const size_t power = size_t{1} << Plain(0, std::numeric_limits<size_t>::digits - 1);
  const size_t edges[] = {0, low, high, power, power, SIZE_MAX, SIZE_MAX / 3, SIZE_MAX / 4};
  const size_t edge = edges[Plain(0, 7)];
  return edge + Plain(0, 2) - 1;
}

size_t Trial::Among(std::initializer_list<size_t> values) {
  const size_t index = Size(0, values.size() - 1);
  return index < values.size() ? values.begin()[index] : index;
}

float Trial::Real(float low, float high) {
  if (!Extreme()) {
    return low + (high - low) * static_cast<float>(Byte()) / 255;
  }
  using Limits = std::numeric_limits<float>;
  const float edges[] = {
      0, 1e-42f, 1e-9f, 1, 1e4f, 1e10f, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  const float edge = edges[Plain(0, 8)];
  return Flag() ? -edge : edge;
}

void Trial::Costs(size_t steps) const {
  // A call that must be refused costs nothing, and the fuzzer's time limit checks that.
  if (steps > kMostSteps && !has_oversize_buffer_) {
    throw Abandoned();
  }
}

size_t Trial::Allocatable(size_t size) {
  if (size > QUERN_MAX_BUFFER_SIZE) {
    has_oversize_buffer_ = true;
    return 1;
  }
  if (size > kLargestBuffer) {
    throw Abandoned();
  }
  return size;
}

// It ends where the other does, so that AddressSanitizer still sees a read past its end.
uint8_t* Trial::WithinEarlierInput(size_t size, int type) {
  for (RunInput& earlier : run_inputs_) {
    if (size != 0 && size <= earlier.size && type == earlier.type && Plain(0, 3) == 0) {
      earlier.shares_memory = true;
      uint8_t* data = earlier.data + (earlier.size - size);
      run_inputs_.push_back({data, size, type, true});
      return data;
    }
  }
  return nullptr;
}

void* Trial::Input(size_t size, int type) {
  if (uint8_t* shared = WithinEarlierInput(size, type)) {
    return shared;
  }
  has_empty_input_ |= size == 0;
  Bytes& input = inputs_.emplace_back(Allocatable(size));
  if (size != 0 && size == input.size()) {
    run_inputs_.push_back({input.data(), size, type});
  }
  Random random(Byte());
  const bool is_float = type >= quern_type_f16 && type <= quern_type_f32;
  const size_t element_size = SizeOf(type);
  for (size_t i = 0; i < input.size(); i++) {
    input[i] = static_cast<uint8_t>(random.Bits());
    // A float's top byte keeps it near 1.
    if (is_float && !wild_ && (i + 1) % element_size == 0) {
      input[i] = (input[i] & 0x81) | 0x3E;
    }
  }
  return input.data();
}

void Trial::Record(quern_status status) {
  const bool oversize = has_oversize_buffer_ && !has_empty_input_;
  Require(!oversize || status != quern_status_success, "a buffer beyond the limit is refused");
  Require(status != quern_status_buffers_overlap || has_oversize_buffer_,
          "inputs may overlap each other");
  tally.refusals += status != quern_status_success;
  tally.oversize_refusals += oversize && status == quern_status_size_overflow;
}

void* Trial::Created(const std::function<quern_status(void**)>& create) {
  Allocations& allocations = ThreadAllocations();
  const size_t live = allocations.live;
  for (size_t point = 0;; point++) {
    allocations.attempts = 0;
    allocations.failing_attempt = fail_allocations ? point : SIZE_MAX;
    void* op = nullptr;
    const quern_status status = create(&op);
    Require((op != nullptr) == (status == quern_status_success), "only success gives an operator");
    Require(op != nullptr || allocations.live == live, "a create that fails leaks nothing");
    if (allocations.attempts > allocations.failing_attempt) {
      Require(status == quern_status_out_of_memory, "a failed allocation gives out_of_memory");
      tally.failed_allocations++;
      continue;
    }
    Record(status);
    if (op == nullptr) {
      throw Abandoned();
    }
    run_inputs_.clear();
    return op;
  }
}

void Trial::ForEachCaller(const std::function<void(size_t)>& job) const {
  std::vector<std::thread> others;
  others.reserve(callers);
  for (size_t caller = 1; caller < callers; caller++) {
    others.emplace_back(job, caller);
  }
  job(0);
  for (std::thread& other : others) {
    other.join();
  }
}

void Trial::Run(size_t output_size, const std::function<size_t(size_t)>& workspace_size,
                const RunCall& run) {
  const size_t size = Allocatable(output_size);
  const size_t thread_count = callers > 1 ? Plain(1, 3) : Size(1, 5);
  const size_t misalignment = Plain(0, 63);
  const size_t sizes[] = {workspace_size ? workspace_size(1) : 0,
                          workspace_size ? workspace_size(thread_count) : 0};
  if (sizes[0] > kLargestWorkspace || sizes[1] > kLargestWorkspace) {
    throw Abandoned();
  }
  const auto attempt = [&](size_t room, const quern_threads* threads, uint8_t litter) {
    Bytes workspace(misalignment + room, litter);
    return Outcome(size, [&](void* output) {
      return run({output, workspace.data() + misalignment, room, threads});
    });
  };

  const Outcome alone = attempt(sizes[0], nullptr, 0);
  Record(alone.status);
  if (alone.status != quern_status_success || size == 0) {
    return;
  }
  tally.runs++;
  if (sizes[0] != 0) {
    Require(attempt(sizes[0] - 1, nullptr, 0).status == quern_status_workspace_too_small,
            "a short workspace is refused");
  }
  const quern_threads threads =
      callers > 1 ? Threads(thread_count) : quern_threads{thread_count, InReverse, nullptr};
  const bool has_valid_threads = thread_count != 0 && thread_count <= QUERN_MAX_THREADS;
  ForEachCaller([&](size_t) {
    const Outcome shared = attempt(sizes[1], &threads, 0xFF);
    if (!has_valid_threads) {
      Require(shared.status == quern_status_invalid_threads, "a bad thread count is refused");
    } else {
      // The payloads of NaNs are free.
      Require(shared.status == quern_status_success && (wild_ || shared.output == alone.output),
              "neither threads nor what the workspace held change a bit");
    }
  });
  if (has_valid_threads) {
    TryOverlaps(run, size, sizes[1], &threads);
    TryNeighbours(run, alone.output, sizes[1], &threads);
    TryInPlace(run, alone.output, sizes[1], &threads);
  }
}

void Trial::Stream(const StreamCalls& calls, int type, size_t input_size, size_t output_size,
                   size_t longest_chunk, size_t cost) {
  std::vector<std::shared_ptr<void>> streams;
  while (streams.size() < callers) {
    streams.emplace_back(Created(calls.create), calls.destroy);
  }
  for (size_t step = Plain(1, 6); step > 0; step--) {
    has_oversize_buffer_ = has_empty_input_ = false;
    run_inputs_.clear();
    const size_t action = Plain(0, 7);
    const bool pushes = action < 6;
    const size_t count = pushes ? Size(0, longest_chunk) : 0;
    const void* input = Input(Product({count, input_size}), type);
    // A flush is offered some room, which may be too little.
    const size_t due = pushes ? Ask(calls.count, streams[0].get(), count) : Plain(0, 300);
    const size_t capacity = due != 0 && Extreme() ? due - 1 : due;
    const size_t size = Allocatable(Product({capacity, output_size}));
    Costs(Product({capacity, cost}));

    if (pushes && due != 0 && capacity == due && !has_oversize_buffer_) {
      size_t given = SIZE_MAX;
      TryPushOverlaps(
          [&](void* output) {
            return calls.push(streams[0].get(), count, input, capacity, output, &given);
          },
          size);
      Require(given == SIZE_MAX, "a push that fails gives no count");
    }

    std::vector<Outcome> outcomes(callers);
    ForEachCaller([&](size_t caller) {
      void* stream = streams[caller].get();
      size_t given = 0;
      outcomes[caller] = Outcome(size, [&](void* output) {
        if (pushes) {
          return calls.push(stream, count, input, capacity, output, &given);
        }
        return action == 6 ? calls.flush(stream, capacity, output, &given) : calls.reset(stream);
      });
      Require(given <= capacity, "a stream keeps to its capacity");
      Require(!pushes || outcomes[caller].status != quern_status_success || given == due,
              "a push gives the count that was promised");
    });
    for (const Outcome& outcome : outcomes) {
      Require(outcome.output == outcomes[0].output, "streams do not affect each other");
    }
    Record(outcomes[0].status);
    tally.runs += pushes && due != 0 && outcomes[0].status == quern_status_success;
  }
}

}  // namespace quern::test

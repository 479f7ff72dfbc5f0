// Fully connected layers whose 16-bit weights outgrow the caches, beside the same weights in f32.
#include "bench/support/buffer.h"
#include "bench/support/compare.h"
#include "bench/support/operators.h"
#include "quern/fully-connected.h"

namespace quern::bench {
namespace {

// 134 MB in 16 bits.
constexpr size_t kInputs = 4096;
constexpr size_t kOutputs = 16384;

// Weights that all three types hold exactly: ±(1 + fraction/128)/2^scale.
struct Weights {
  Weights() {
    for (const uint16_t random : RandomBuffer<uint16_t>(kInputs * kOutputs, 0, 1024)) {
      const int sign = random >> 9;
      const int scale = random >> 7 & 3;
      const int fraction = random & 127;
      f32.push_back(static_cast<float>((1 - 2 * sign) * (128 + fraction)) /
                    static_cast<float>(128 << scale));
      f16.push_back(static_cast<uint16_t>(sign << 15 | (15 - scale) << 10 | fraction << 3));
      bf16.push_back(static_cast<uint16_t>(sign << 15 | (127 - scale) << 7 | fraction));
    }
  }

  std::vector<float> f32;
  std::vector<uint16_t> f16, bf16;
};

std::shared_ptr<quern_fully_connected> Layer(quern_type type, const void* weights) {
  quern_fully_connected_options options = quern_default_fully_connected_options();
  options.input_channels = kInputs;
  options.output_channels = kOutputs;
  return Create(quern_create_typed_fully_connected, quern_delete_fully_connected, &options, type,
                weights, nullptr);
}

void Main() {
  const Weights weights;
  const auto f32 = Layer(quern_type_f32, weights.f32.data());
  for (const auto& [name, half] :
       {std::pair("f16", Layer(quern_type_f16, weights.f16.data())),
        std::pair("bf16", Layer(quern_type_bf16, weights.bf16.data()))}) {
    for (const size_t rows : {1, 2, 4, 8}) {
      const Buffer<float> input = RandomBuffer(rows * kInputs);
      Buffer<float> ours(rows * kOutputs);
      Buffer<float> theirs(ours.size());
      const auto times = TimeInTurns(
          {Bind(quern_run_fully_connected, half, rows, input.data(), nullptr, ours.data(), nullptr),
           Bind(quern_run_fully_connected, f32, rows, input.data(), nullptr, theirs.data(),
                nullptr)},
          15);
      const std::string work = "Fully connected, " + std::to_string(kInputs) + "→" +
                               std::to_string(kOutputs) + " in " + name + ", batch " +
                               std::to_string(rows);
      RequireSame(work, ours, theirs, 0);
      Report(work, "Quern, f32 weights", times[0], times[1], 1.7);
    }
  }
}

}  // namespace
}  // namespace quern::bench

int main() { quern::bench::Main(); }

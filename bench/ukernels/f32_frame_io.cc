#include <string>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/audio/f32_frame_io/frame-io.h"

namespace quern::bench {
namespace {

constexpr size_t kColumns = 258;

void Widen(benchmark::State& state, const quern_f32_frame_io_config& config) {
  const Buffer<uint16_t> input = RandomBuffer<uint16_t>(400, 0, 0x7BFF);
  Buffer<float> output(input.size());
  for ([[maybe_unused]] auto _ : state) {
    config.widen_f16(input.size(), input.data(), output.data());
  }
  SetRate(state, "elements", static_cast<double>(input.size()));
}

void Transpose(benchmark::State& state, const quern_f32_frame_io_config& config) {
  const auto rows = static_cast<size_t>(state.range(0));
  const Buffer<float> input = RandomBuffer(rows * kColumns);
  Buffer<float> output(input.size());
  for ([[maybe_unused]] auto _ : state) {
    config.transpose(rows, kColumns, input.data(), kColumns, output.data(), rows,
                     state.range(1) != 0);
  }
  SetRate(state, "elements", static_cast<double>(input.size()));
}

void Register(const quern_f32_frame_io_config& config) {
  const std::string name = config.name;
  benchmark::RegisterBenchmark((name + "/widen").c_str(), Widen, config);
  benchmark::RegisterBenchmark((name + "/transpose").c_str(), Transpose, config)
      ->ArgNames({"rows", "f16"})
      ->ArgsProduct({{4, 96}, {0, 1}});
}

QUERN_BENCHMARK_VARIANTS(f32_frame_io, Register);

}  // namespace
}  // namespace quern::bench

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/image/u8_resize/resize.h"

namespace quern::bench {
namespace {

constexpr size_t kWidth = 1024;

template <typename Pointer>
std::vector<Pointer> Rows(Buffer<uint8_t>& bytes, size_t count) {
  std::vector<Pointer> rows(count);
  for (size_t i = 0; i < count; i++) {
    rows[i] = &bytes[i * (bytes.size() / count)];
  }
  return rows;
}

// The windows are those of a bicubic resize, which overlap four times.
void Horizontal(benchmark::State& state, const quern_u8_resize_config& config) {
  const auto taps = static_cast<size_t>(state.range(0));
  const auto channels = static_cast<size_t>(state.range(1));
  const size_t rows = quern_resize_rows(&config, channels);
  std::vector<quern_resize_window> each((kWidth - taps) * 4 / taps);
  Buffer<uint32_t> weights(each.size() * taps);
  for (size_t i = 0; i < weights.size(); i++) {
    weights[i] = static_cast<uint32_t>(((1 << QUERN_RESIZE_FRACTION_BITS) + 999 * (i % 97)) / taps);
  }
  for (size_t i = 0; i < each.size(); i++) {
    each[i].start = static_cast<uint32_t>(i * taps / 8 * 2);
    each[i].taps = static_cast<uint32_t>(taps);
    quern_pack_horizontal_weights(&config, &each[i], &weights[i * taps]);
  }
  const quern_resize_windows windows = {kWidth, each.size(), taps, each.data(), weights.data()};
  Buffer<uint8_t> input = RandomBuffer<uint8_t>(rows * (kWidth * channels + 64), 0, 255);
  Buffer<uint8_t> output(input.size());
  Buffer<uint8_t> scratch(quern_resize_scratch_size(&config, taps, channels));
  const auto inputs = Rows<const uint8_t*>(input, rows);
  const auto outputs = Rows<uint8_t*>(output, rows);
  for ([[maybe_unused]] auto _ : state) {
    config.horizontal(&windows, channels, inputs.data(), outputs.data(), scratch.data());
  }
  SetRate(state, "products", static_cast<double>(rows * channels * weights.size()));
}

void Vertical(benchmark::State& state, const quern_u8_resize_config& config) {
  const auto taps = static_cast<size_t>(state.range(0));
  const Buffer<uint32_t> weights(taps);
  Buffer<uint8_t> input(taps * (kWidth + 64));
  Buffer<uint8_t> output(kWidth);
  const auto inputs = Rows<const uint8_t*>(input, taps);
  for ([[maybe_unused]] auto _ : state) {
    config.vertical(kWidth, taps, inputs.data(), weights.data(), output.data());
  }
  SetRate(state, "products", static_cast<double>(kWidth * taps));
}

void Register(const quern_u8_resize_config& config) {
  const std::string name = config.name;
  benchmark::RegisterBenchmark((name + "/horizontal").c_str(), Horizontal, config)
      ->ArgNames({"taps", "channels"})
      ->ArgsProduct({{6, 20}, {1, 3}});
  benchmark::RegisterBenchmark((name + "/vertical").c_str(), Vertical, config)
      ->ArgName("taps")
      ->Arg(4)
      ->Arg(20);
}

QUERN_BENCHMARK_VARIANTS(u8_resize, Register);

}  // namespace
}  // namespace quern::bench

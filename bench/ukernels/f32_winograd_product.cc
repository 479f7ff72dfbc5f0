#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/matmul/f32_winograd_product/product.h"

namespace quern::bench {
namespace {

void Product(benchmark::State& state, const quern_f32_winograd_product_config& config) {
  constexpr size_t kDepth = 128;
  constexpr size_t kWidth = 128;
  const auto points = static_cast<size_t>(state.range(0));
  const auto tiles = static_cast<size_t>(state.range(1));
  const size_t weight_rows = state.range(2) != 0 ? 3 : points;
  const size_t row = tiles * points;
  const Buffer<float> input = RandomBuffer(points * row * kDepth);
  const Buffer<float> weights = RandomBuffer(weight_rows * 3 * kDepth * kWidth);
  Buffer<float> output(points * row * kWidth);
  quern_winograd_product product = {points,
                                    {},
                                    kDepth,
                                    kWidth / config.lanes,
                                    input.data(),
                                    row * kDepth,
                                    row * config.lanes,
                                    weights.data(),
                                    weight_rows,
                                    output.data(),
                                    row * kWidth,
                                    row * config.lanes};
  for (auto& range : product.tiles) {
    range.end = tiles;
  }
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(&product);
  }
  SetRate(state, "FLOP", static_cast<double>(2 * output.size() * kDepth));
}

void Register(const quern_f32_winograd_product_config& config) {
  benchmark::RegisterBenchmark(config.name, Product, config)
      ->ArgNames({"points", "tiles", "plain"})
      ->ArgsProduct({{4, 6}, {1, 4}, {0, 1}});
}

QUERN_BENCHMARK_VARIANTS(f32_winograd_product, Register);

}  // namespace
}  // namespace quern::bench

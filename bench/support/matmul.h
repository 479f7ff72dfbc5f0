#ifndef QUERN_BENCH_SUPPORT_MATMUL_H
#define QUERN_BENCH_SUPPORT_MATMUL_H

#include <algorithm>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/matmul/matmul.h"
#include "src/ukernels/requantize.h"

namespace quern::bench {

// Every kernel of this config takes a matrix. Bytes of 0x3C are an ordinary number in any format.
inline void Matmul(benchmark::State& state, const quern_matmul_config& config) {
  const auto m = static_cast<size_t>(state.range(0));
  const auto n = static_cast<size_t>(state.range(1));
  const size_t k = std::max(static_cast<size_t>(state.range(2)), config.block_depth);
  const Buffer<char> input(m * k * config.input_size, 0x3C);
  const size_t row_size = k / config.block_depth * config.weight_size;
  const Buffer<char> plain(n * row_size, 0x3C);
  Buffer<char> packed(config.packed_size(n, k));
  Buffer<char> output(m * n * config.output_size);
  const Buffer<float> scales(n, 1e-4f);
  quern_requantization requantization = quern_default_requantization();
  requantization.weight_scales = scales.data();
  quern_plain_weights shape = quern_plain_matrix(n, k, row_size, config.weight_size);
  shape.requantization = &requantization;
  config.pack(&shape, plain.data(), packed.data());
  quern_region region = {};
  region.images.count = region.rows.count = region.tap_rows.count = region.tap_columns.count = 1;
  region.columns = {m, k * config.input_size, n * config.output_size, 0};
  region.channels = n;
  region.input = input.data();
  region.weights = packed.data();
  region.output = output.data();
  region.epilogue =
      config.output_size == 1 ? quern_int8_epilogue(&requantization) : quern_no_epilogue();
  region.depth = k;
  region.panel_channels = config.channels;
  region.panel_step = config.packed_size(config.channels, k);
  Buffer<char> prepared(config.prepare != nullptr ? m * config.prepared_size(k) : 0);
  if (config.prepare != nullptr) {
    region.input = prepared.data();
    region.columns.input_step = config.prepared_size(k);
  }
  for ([[maybe_unused]] auto _ : state) {
    if (config.prepare != nullptr) {
      config.prepare(m, k, input.data(), k * config.input_size, prepared.data());
    }
    config.ukernel(&region);
  }
  SetRate(state, "FLOP", static_cast<double>(2 * m * n * k));
}

inline void RegisterMatmul(const quern_matmul_config& config) {
  benchmark::RegisterBenchmark(config.name, Matmul, config)
      ->ArgNames({"m", "n", "k"})
      ->Args({256, 256, 256})
      ->Args({784, 64, 32})
      ->Args({4, 256, 256})
      ->Args({1, 256, 256})
      ->Args({1, 1024, 1024});
}

}  // namespace quern::bench

#endif

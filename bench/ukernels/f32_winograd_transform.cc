// A whole F(4×4, 3×3) convolution, from the transforms and the best public GEMM.
#include "bench/support/conv-block.h"
#include "quern/winograd-ukernel.h"

namespace quern::bench {
namespace {

// The channels are whole vectors.
void Time(benchmark::State& state, const quern_f32_winograd_transform_config& config,
          const ConvShape& s) {
  constexpr size_t kTile = 4;
  constexpr size_t kPoints = 36;
  const size_t n = s.outputs;
  const size_t k = s.inputs;
  ConvTensors t(s);
  const quern_f32_gemm_config& gemm = *quern_get_f32_gemm_config();
  const size_t packed_count = gemm.packed_count(n, k);
  Buffer<float> b(kPoints * k * n);
  Buffer<float> packed(kPoints * packed_count);
  config.transform_weights(kTile, n, k, t.weights.data(), 9 * k, 9, 1, b.data());
  for (size_t p = 0; p < kPoints; p++) {
    gemm.pack(n, k, &b[p * k * n], n, 1, &packed[p * packed_count]);
  }
  // A block is one band of 28 tiles or so, whose points stay in L2.
  const size_t across = s.side / kTile;
  const size_t band = 28 / across * kTile;
  const size_t a_stride = 28 * k + 16;
  const size_t c_stride = 28 * n + 16;
  Buffer<float> a(kPoints * a_stride);
  Buffer<float> c(kPoints * c_stride);
  for ([[maybe_unused]] auto _ : state) {
    for (t.block.first_row = 0; t.block.first_row < s.side; t.block.first_row += band) {
      t.block.rows = std::min(band, s.side - t.block.first_row);
      config.transform_input(&t.block, kTile, k, t.input.data(), s.side * k, k, a.data(), a_stride,
                             k);
      for (size_t p = 0; p < kPoints; p++) {
        gemm.ukernel(t.block.rows / kTile * across, n, k, &a[p * a_stride], k,
                     &packed[p * packed_count], &c[p * c_stride], n, nullptr);
      }
      config.transform_output(&t.block, kTile, n, c.data(), c_stride, n, t.output.data(), n,
                              nullptr);
    }
  }
}

void Register(const quern_f32_winograd_transform_config& config) {
  for (const ConvShape& shape : {kTenShapes[1], kTenShapes[3]}) {
    RegisterConv(config, shape, Time);
  }
}

QUERN_BENCHMARK_VARIANTS(f32_winograd_transform, Register);

}  // namespace
}  // namespace quern::bench

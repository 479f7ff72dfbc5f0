#ifndef QUERN_TEST_TESTERS_WINOGRAD_TRANSFORM_H
#define QUERN_TEST_TESTERS_WINOGRAD_TRANSFORM_H

#include "quern/gemm-ukernel.h"
#include "quern/winograd-ukernel.h"
#include "test/testers/conv-block.h"

namespace quern::test {

// A whole convolution, from the transforms and the public GEMM. The blocks' tiles share its
// products.
inline void ConvolveByWinograd(const quern_f32_winograd_transform_config& config, size_t m,
                               const ConvProblem& p, const std::vector<quern_conv_block>& blocks) {
  const auto divide_up = [](size_t a, size_t b) { return (a + b - 1) / b; };
  std::vector<size_t> first_tiles = {0};
  for (const quern_conv_block& b : blocks) {
    first_tiles.push_back(first_tiles.back() + divide_up(b.rows, m) * divide_up(b.columns, m));
  }
  const size_t tiles = first_tiles.back();
  const size_t points = (m + 2) * (m + 2);
  // A is [point][tile][channel], and C [tile][point][channel]. An odd gap misaligns the rows.
  const size_t a_row = divide_up(p.k, config.channel_tile) * config.channel_tile + 1;
  const size_t c_row = divide_up(p.n, config.channel_tile) * config.channel_tile + 1;
  const GuardedBuffer<float> a(points * tiles * a_row - 1, p.guard);
  const GuardedBuffer<float> b(points * p.k * p.n, p.guard);
  const GuardedBuffer<float> c(tiles * points * c_row - 1, p.guard);

  config.transform_weights(m, p.n, p.k, p.weights.data(), p.n_stride, p.k_stride, p.tap_stride,
                           b.data());
  for (size_t i = 0; i < blocks.size(); i++) {
    config.transform_input(&blocks[i], m, p.k, p.input.data(), p.row_stride, p.pixel_stride,
                           a.data() + first_tiles[i] * a_row, tiles * a_row, a_row);
  }
  for (size_t row = 0; row < points * tiles; row++) {
    ASSERT_TRUE(p.k == 0 || !a.Untouched(row * a_row + p.k - 1, row * a_row + p.k))
        << "row " << row;
    ASSERT_TRUE(row == 0 || a.Untouched(row * a_row - 1, row * a_row)) << "a gap";
  }
  const quern_f32_gemm_config& gemm = *quern_get_f32_gemm_config();
  std::vector<float> packed(gemm.packed_count(p.n, p.k));
  for (size_t point = 0; point < points; point++) {
    gemm.pack(p.n, p.k, b.data() + point * p.k * p.n, p.n, 1, packed.data());
    gemm.ukernel(tiles, p.n, p.k, a.data() + point * tiles * a_row, a_row, packed.data(),
                 c.data() + point * c_row, points * c_row, nullptr);
  }
  for (size_t i = 0; i < blocks.size(); i++) {
    config.transform_output(&blocks[i], m, p.n, c.data() + first_tiles[i] * points * c_row, c_row,
                            points * c_row, p.output.data(), p.output_stride, p.epilogue());
  }
}

inline double WinogradBound(size_t m) { return m <= 2 ? 5e-6 : m <= 4 ? 3e-5 : 6e-5; }

inline void TestWinograd(const quern_f32_winograd_transform_config& config, size_t m,
                         const quern_conv_block& block, size_t n, size_t k, uint64_t seed) {
  SCOPED_TRACE(testing::Message() << "F(" << m << "), " << k << " to " << n << ", seed " << seed);
  ConvProblem p(block, n, k, seed);
  ConvolveByWinograd(config, m, p, seed % 4 < 2 ? std::vector{block} : p.Quarters());
  p.Check(WinogradBound(m));
}

}  // namespace quern::test

#endif

// The products over quantised weights, through their public microkernels and bit for bit.
#ifndef QUERN_TEST_TESTERS_QUANTIZED_GEMM_H
#define QUERN_TEST_TESTERS_QUANTIZED_GEMM_H

#include <gtest/gtest.h>

#include "src/ukernels/matmul/matmul.h"
#include "test/references/quantized-weights.h"
#include "test/support/guarded-buffer.h"

namespace quern::test {

// `input` has rows of depth + 1, less the last one's gap.
inline void TestQuantizedGemm(const quern_quantized_gemm_config& config, const QuantizedWeights& b,
                              size_t m, const std::vector<float>& input, bool fused, Guard guard) {
  const size_t n = b.channels, k = b.depth;
  SCOPED_TRACE(testing::Message() << m << " × " << n << " × " << k);
  // The rows of B have gaps of one byte, so they take every alignment.
  const size_t b_stride = b.RowSize() + 1;
  const GuardedBuffer<uint8_t> plain(n * b_stride - (n != 0), guard);
  for (size_t j = 0; j < n; j++) {
    std::copy_n(b.bytes.data() + j * b.RowSize(), b.RowSize(), plain.data() + j * b_stride);
  }
  const GuardedBuffer<char> packed(config.packed_size(n, k), guard);
  config.pack(n, k, plain.data(), b_stride, b.scales.data(), packed.data());
  const GuardedBuffer<float> a(input, guard);
  const GuardedBuffer<char> prepared(m * config.prepared_size(k), guard);
  config.prepare(m, k, a.data(), k + 1, prepared.data());

  Random random(m);
  const GuardedBuffer<float> bias(random.Floats(n), guard), addend(random.Floats(m * n), guard);
  const quern_f32_gemm_epilogue epilogue = {bias.data(), addend.data(), n, -1.5f, 2};
  const GuardedBuffer<float> c(m * (n + 1) - (m != 0), guard);
  if (fused || n <= config.nr) {
    config.ukernel(m, n, k, prepared.data(), packed.data(), c.data(), n + 1,
                   fused ? &epilogue : nullptr);
  } else {
    const size_t j = config.nr;
    config.ukernel(m, j, k, prepared.data(), packed.data(), c.data(), n + 1, nullptr);
    config.ukernel(m, n - j, k, prepared.data(), packed.data() + config.packed_size(j, k),
                   c.data() + j, n + 1, nullptr);
  }

  const std::vector<float> sums = b.Multiply(m, input.data(), k + 1);
  for (size_t i = 0; i < m * n; i++) {
    const float expected =
        fused ? std::clamp(sums[i] + bias[i % n] + addend[i], -1.5f, 2.0f) : sums[i];
    ASSERT_PRED2(SameFloat, c[i + i / n], expected) << "row " << i / n << ", column " << i % n;
  }
  for (size_t r = 1; r < m; r++) {
    ASSERT_TRUE(c.Untouched(r * (n + 1) - 1, r * (n + 1)));
  }
}

inline void TestQuantizedGemm(const quern_quantized_gemm_config& config, const QuantizedWeights& b,
                              size_t m) {
  const std::vector<float> input = Random(m).Floats(m * (b.depth + 1) - (m != 0));
  TestQuantizedGemm(config, b, m, input, m % 3 == 0, kBothGuards[(m + b.channels) % 2]);
}

// Each row has one magnitude throughout, whose products with extreme weights fill the narrow sums.
inline void TestExtremeBlocks(const quern_quantized_gemm_config& config,
                              quern_weight_format format) {
  const size_t k = std::max<size_t>(ShapeOf(format).depth, 32);
  std::vector<float> input(2 * k + 1, 1);
  std::fill_n(input.begin(), k, -1.0f);
  for (const int fill : {0x00, 0x7F, 0x80, 0xFF}) {
    TestQuantizedGemm(config, {format, 2, k, fill}, 2, input, false, Guard::kAfter);
  }
}

inline void TestUnusualInputs(const quern_quantized_gemm_config& config,
                              quern_weight_format format) {
  const size_t k = 2 * std::max<size_t>(ShapeOf(format).depth, 32);
  std::vector<float> input;
  Random random;
  for (const float size : {0.0f, 1e-44f, 1e-38f, 1e-6f, 1e7f, 3e38f}) {
    for (size_t i = 0; i <= k; i++) {
      input.push_back(size * random.Float());
    }
  }
  // The factor is 1 here, so that every other value is a tie.
  for (size_t i = 0; i <= k; i++) {
    input.push_back(i % 32 == 0 ? 127 : static_cast<float>(i % 32) / 2 - 8);
  }
  for (const float wild : {NAN, INFINITY, -INFINITY}) {
    input.resize(input.size() + k + 1, 1);
    input[input.size() - 2 - random.Between(0, k - 1)] = wild;
  }
  const size_t m = input.size() / (k + 1);
  input.pop_back();
  TestQuantizedGemm(config, {format, 2, k}, m, input, false, Guard::kAfter);
}

inline void TestUnpacking(const quern_matmul_config& config, const QuantizedWeights& b) {
  const quern_plain_weights shape =
      quern_plain_matrix(b.channels, b.depth, b.RowSize(), b.shape.size);
  const GuardedBuffer<char> packed(config.packed_size(b.channels, b.depth));
  const GuardedBuffer<uint8_t> unpacked(b.bytes.size());
  config.pack(&shape, b.bytes.data(), packed.data());
  config.unpack(&shape, packed.data(), unpacked.data());
  EXPECT_TRUE(unpacked.ToVector() == b.bytes);
}

}  // namespace quern::test

#endif

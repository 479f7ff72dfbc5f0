// The products over int8 weights. Both are exact, so their outputs are compared bit for bit.
#ifndef QUERN_TEST_TESTERS_INT8_MATMUL_H
#define QUERN_TEST_TESTERS_INT8_MATMUL_H

#include <gtest/gtest.h>

#include "src/ukernels/matmul/matmul.h"
#include "src/ukernels/requantize.h"
#include "test/references/int8.h"
#include "test/support/guarded-buffer.h"
#include "test/support/int8.h"

namespace quern::test {

// Packs [n][k] weights, checks that they unpack, and multiplies the [m][k] input by them.
template <typename T>
std::vector<T> RunInt8Matmul(const quern_matmul_config& config, size_t m, size_t n, size_t k,
                             const std::vector<T>& input, const std::vector<int8_t>& weights,
                             const quern_requantization& r, const quern_epilogue& epilogue) {
  const Guard guard = kBothGuards[(m + n + k) % 3 / 2];
  const GuardedBuffer<char> prepared(m * config.prepared_size(k), guard);
  const GuardedBuffer<char> packed(config.packed_size(n, k), guard);
  const GuardedBuffer<T> output(m * n, guard);
  quern_plain_weights shape = quern_plain_matrix(n, k, k, 1);
  shape.requantization = &r;
  config.pack(&shape, weights.data(), packed.data());
  std::vector<int8_t> unpacked(weights.size());
  config.unpack(&shape, packed.data(), unpacked.data());
  EXPECT_TRUE(unpacked == weights);
  config.prepare(m, k, GuardedBuffer(input, guard).data(), k * sizeof(T), prepared.data());
  quern_region region;
  quern_start_matrix(&region, {m, config.prepared_size(k), n * sizeof(T), 0}, n, k);
  region.input = prepared.data();
  region.weights = packed.data();
  region.output = output.data();
  region.epilogue = epilogue;
  region.panel_channels = config.channels;
  region.panel_step = config.packed_size(config.channels, k);
  config.ukernel(&region);
  return output.ToVector();
}

inline void TestStaticInt8(const quern_matmul_config& config, size_t m, size_t n, size_t k) {
  Random random(m * 1000003 + n * 1009 + k);
  RandomRequantization r(random, n, k);
  const std::vector<int8_t> input = FullRangeInt8(random, m * k);
  const std::vector<int8_t> weights = FullRangeInt8(random, n * k);
  for (const auto rounding : {quern_int8_rounding_float, quern_int8_rounding_fixed}) {
    r.rounding = rounding;
    const auto output = RunInt8Matmul(config, m, n, k, input, weights, r, quern_int8_epilogue(&r));
    for (size_t at = 0; at < m * n; at++) {
      int64_t sum = 0;
      for (size_t i = 0; i < k; i++) {
        sum += (input[at / n * k + i] - r.input.zero_point) * weights[at % n * k + i];
      }
      if (output[at] != ReferenceRequantize(r, at % n, sum)) {
        FAIL() << m << " x " << n << " x " << k << " at " << at << ", with rounding " << rounding;
      }
    }
  }
}

inline void CheckDynamicInt8(const quern_matmul_config& config, size_t m, size_t n, size_t k,
                             const std::vector<float>& input, bool has_bias, Random& random) {
  const std::vector<int8_t> weights = FullRangeInt8(random, n * k);
  const std::vector<float> scales = random.Floats(n, 0.001f, 0.01f);
  const std::vector<float> bias = random.Floats(n);
  quern_epilogue epilogue = quern_no_epilogue();
  epilogue.bias = has_bias ? bias.data() : nullptr;
  quern_requantization requantization = quern_default_requantization();
  requantization.weight_scales = scales.data();
  const auto output = RunInt8Matmul(config, m, n, k, input, weights, requantization, epilogue);
  for (size_t row = 0; row < m; row++) {
    const float* x = input.data() + row * k;
    float largest = 0;
    for (size_t i = 0; i < k; i++) {
      largest = std::isnan(x[i]) ? INFINITY : std::max(largest, std::abs(x[i]));
    }
    // An exact power of two keeps the reciprocal in range.
    const int shift = largest > 0 && largest < 1 ? -std::ilogb(largest) : 0;
    std::vector<int> q(k);
    for (size_t i = 0; largest > 0 && std::isfinite(largest) && i < k; i++) {
      q[i] = static_cast<int>(
          std::nearbyint(std::ldexp(x[i], shift) * (127 / std::ldexp(largest, shift))));
    }
    for (size_t j = 0; j < n; j++) {
      int sum = 0;
      for (size_t i = 0; i < k; i++) {
        sum += q[i] * weights[j * k + i];
      }
      const float expected =
          static_cast<float>(sum) * scales[j] * (largest / 127) + (has_bias ? bias[j] : 0);
      const float actual = output[row * n + j];
      if (std::isfinite(largest) ? actual != expected : !std::isnan(actual)) {
        FAIL() << actual << " for " << expected << " in " << m << " x " << n << " x " << k;
      }
    }
  }
}

// The first row's values are scaled by `peak`.
inline void TestDynamicInt8(const quern_matmul_config& config, size_t m, size_t n, size_t k,
                            float peak = 1) {
  Random random(m * 1000003 + n * 1009 + k);
  std::vector<float> input = random.Floats(m * k, -3, 3);
  for (size_t i = 0; m != 0 && i < k; i++) {
    input[i] *= std::isfinite(peak) || i == k / 2 ? peak : 1;
  }
  CheckDynamicInt8(config, m, n, k, input, peak == 1, random);
}

// Beside a largest of 127, every other input is halfway between two integers.
inline void TestDynamicInt8Ties(const quern_matmul_config& config, size_t n) {
  std::vector<float> input = {127};
  for (int i = -127; i < 127; i++) {
    input.push_back(static_cast<float>(i) + 0.5f);
  }
  Random random(n);
  CheckDynamicInt8(config, 1, n, input.size(), input, true, random);
}

}  // namespace quern::test

#endif

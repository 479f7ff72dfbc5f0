#ifndef QUERN_TEST_TESTERS_INT16_MATMUL_H
#define QUERN_TEST_TESTERS_INT16_MATMUL_H

#include <gtest/gtest.h>

#include "src/ukernels/matmul/matmul.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"

namespace quern::test {

inline void TestInt16Matmul(const quern_matmul_config& config, size_t m, size_t n, size_t k) {
  Random random(m * 1000003 + n * 1009 + k);
  const Guard guard = kBothGuards[(m + n + k) % 3 / 2];
  const size_t stride = k + k % 2;
  const GuardedBuffer<int16_t> input(random.Integers<int16_t>(m * stride), guard);
  const std::vector<int16_t> weights = random.Integers<int16_t>(n * k);
  const GuardedBuffer<char> packed(config.packed_size(n, k), guard);
  const GuardedBuffer<uint32_t> output(m * n, guard);
  const quern_plain_weights shape = quern_plain_matrix(n, k, 2 * k, 2);
  config.pack(&shape, weights.data(), packed.data());
  std::vector<int16_t> unpacked(weights.size());
  config.unpack(&shape, packed.data(), unpacked.data());
  EXPECT_TRUE(unpacked == weights);
  quern_region region;
  quern_start_matrix(&region, {m, 2 * stride, 4 * n, 0}, n, k);
  region.input = input.data();
  region.weights = packed.data();
  region.output = output.data();
  region.panel_channels = config.channels;
  region.panel_step = config.packed_size(config.channels, k);
  config.ukernel(&region);
  for (size_t at = 0; at < m * n; at++) {
    uint32_t sum = 0;
    for (size_t i = 0; i < k; i++) {
      sum += input[at / n * stride + i] * weights[at % n * k + i];
    }
    if (output[at] != sum) {
      FAIL() << m << " x " << n << " x " << k << " at " << at;
    }
  }
}

}  // namespace quern::test

#endif

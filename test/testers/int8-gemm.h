#ifndef QUERN_TEST_TESTERS_INT8_GEMM_H
#define QUERN_TEST_TESTERS_INT8_GEMM_H

#include <gtest/gtest.h>

#include "test/references/int8.h"
#include "test/support/guarded-buffer.h"
#include "test/support/int8.h"

namespace quern::test {

// The layout, the gaps between rows, the guard and the rounding follow from the shape.
inline void TestInt8Gemm(const quern_i8_gemm_config& config, size_t m, size_t n, size_t k) {
  SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k);
  Random random(m * 1000003 + n * 1009 + k);
  const Guard guard = random.Pick({Guard::kAfter, Guard::kAfter, Guard::kBefore});
  const size_t gap = random.Between(0, 1);
  const bool transposed = random.Coin();
  const size_t k_stride = transposed ? 1 : n, n_stride = transposed ? k : 1;
  const RandomRequantization r(random, n, k);
  const GuardedBuffer<int8_t> a(FullRangeInt8(random, m == 0 ? 0 : m * (k + gap) - gap), guard);
  const GuardedBuffer<int8_t> b(FullRangeInt8(random, n * k), guard);
  const GuardedBuffer<char> prepared(m * config.prepared_size(k), guard);
  const GuardedBuffer<char> packed(config.packed_size(n, k), guard);
  const GuardedBuffer<int8_t> c(m == 0 ? 0 : m * (n + gap) - gap, guard);
  config.pack(n, k, b.data(), k_stride, n_stride, &r, packed.data());
  config.prepare(m, k, a.data(), k + gap, prepared.data());
  const size_t split = n > config.nr && random.Coin() ? config.nr : 0;
  config.ukernel(m, split, k, prepared.data(), packed.data(), c.data(), n + gap, &r);
  config.ukernel(m, n - split, k, prepared.data(), packed.data() + config.packed_size(split, k),
                 c.data() + split, n + gap, &r);
  for (size_t i = 0; i < m; i++) {
    for (size_t j = 0; j < n; j++) {
      int64_t sum = 0;
      for (size_t l = 0; l < k; l++) {
        sum += (a[i * (k + gap) + l] - r.input.zero_point) * b[l * k_stride + j * n_stride];
      }
      if (c[i * (n + gap) + j] != ReferenceRequantize(r, j, sum)) {
        FAIL() << "at " << i << ", " << j << ", with rounding " << r.rounding;
      }
    }
    ASSERT_TRUE(i == 0 || c.Untouched(i * (n + gap) - gap, i * (n + gap)));
  }
}

}  // namespace quern::test

#endif

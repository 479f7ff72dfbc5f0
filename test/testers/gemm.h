#ifndef QUERN_TEST_TESTERS_GEMM_H
#define QUERN_TEST_TESTERS_GEMM_H

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "quern/gemm-ukernel.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class GemmMicrokernelTester {
  QUERN_SETTER(size_t, m, 1)
  QUERN_SETTER(size_t, n, 1)
  QUERN_SETTER(size_t, k, 1)
  // Elements between the rows of A, the addend and C.
  QUERN_SETTER(size_t, row_gap, 0)
  QUERN_SETTER(bool, transposed_b, false)
  QUERN_SETTER(bool, bias, false)
  QUERN_SETTER(bool, addend, false)
  // C is its own addend.
  QUERN_SETTER(bool, inplace, false)
  QUERN_SETTER(float, limit, INFINITY)

  void Test(const quern_f32_gemm_config& config) const {
    SCOPED_TRACE(testing::Message() << m_ << " x " << n_ << " x " << k_);
    for (const Guard guard : kBothGuards) {
      TestAgainst(config, guard);
    }
  }

  // Whole numbers sum exactly, whatever NaNs the packed buffer and the output held.
  void TestOnes(const quern_f32_gemm_config& config) const {
    const std::vector<float> ones(std::max(m_, n_) * k_, 1.0f);
    const GuardedBuffer<float> packed(config.packed_count(n_, k_));
    const GuardedBuffer<float> c(m_ * n_);
    config.pack(n_, k_, ones.data(), n_, 1, packed.data());
    config.ukernel(m_, n_, k_, ones.data(), k_, packed.data(), c.data(), n_, nullptr);
    EXPECT_EQ(c.ToVector(), std::vector<float>(m_ * n_, static_cast<float>(k_)));
  }

 private:
  size_t Span(size_t columns) const {
    return m_ == 0 ? 0 : (m_ - 1) * (columns + row_gap_) + columns;
  }

  void TestAgainst(const quern_f32_gemm_config& config, Guard guard) const {
    Random random(m_ + n_ + k_);
    const size_t a_stride = k_ + row_gap_;
    const size_t c_stride = n_ + row_gap_;
    const size_t k_stride = transposed_b_ ? 1 : n_;
    const size_t n_stride = transposed_b_ ? k_ : 1;
    const GuardedBuffer<float> a(random.Floats(Span(k_)), guard);
    const GuardedBuffer<float> b(random.Floats(k_ * n_), guard);
    const GuardedBuffer<float> bias(random.Floats(n_), guard);
    const GuardedBuffer<float> addend(random.Floats(Span(n_)), guard);
    const GuardedBuffer<float> packed(config.packed_count(n_, k_), guard);
    const GuardedBuffer<float> c(Span(n_), guard);
    for (size_t i = 0; inplace_ && i < m_; i++) {
      std::copy_n(&addend[i * c_stride], n_, &c[i * c_stride]);
    }

    const float* addend_source = inplace_ ? c.data() : addend.data();
    const quern_f32_gemm_epilogue epilogue = {bias_ ? bias.data() : nullptr,
                                              addend_ ? addend_source : nullptr, c_stride, -limit_,
                                              limit_};
    const bool fused = bias_ || addend_ || std::isfinite(limit_);
    config.pack(n_, k_, b.data(), k_stride, n_stride, packed.data());
    config.ukernel(m_, n_, k_, a.data(), a_stride, packed.data(), c.data(), c_stride,
                   fused ? &epilogue : nullptr);

    for (size_t i = 0; i < m_; i++) {
      for (size_t j = 0; j < n_; j++) {
        double sum = (bias_ ? bias[j] : 0.0) + (addend_ ? addend[i * c_stride + j] : 0.0);
        double magnitude = 2;
        for (size_t l = 0; l < k_; l++) {
          const double term = double{a[i * a_stride + l]} * b[l * k_stride + j * n_stride];
          sum += term;
          magnitude += std::abs(term);
        }
        ASSERT_NEAR(c[i * c_stride + j], std::clamp<double>(sum, -limit_, limit_),
                    static_cast<double>(k_ + 2) * 0x1p-24 * magnitude)
            << "at " << i << ", " << j;
      }
      ASSERT_TRUE(i == 0 || c.Untouched(i * c_stride - row_gap_, i * c_stride));
    }
  }
};

}  // namespace quern::test

#endif

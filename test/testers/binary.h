#ifndef QUERN_TEST_TESTERS_BINARY_H
#define QUERN_TEST_TESTERS_BINARY_H

#include "src/ukernels/elementwise/f32_vbinary/binary.h"
#include "test/references/binary.h"
#include "test/testers/rows.h"
#include "test/testers/run.h"

namespace quern::test {

class BinaryMicrokernelTester : public RunTester {
 public:
  using RunTester::RunTester;

  void Test(const quern_f32_vbinary_config& config) const {
    const GuardedBuffer<float> a = Floats(1);
    const GuardedBuffer<float> b = Floats(2);
    const GuardedBuffer<float> y(count_, guard_);
    config.add(count_, a.data(), b.data(), y.data());
    config.multiply(count_, y.data(), b.data(), y.data());
    config.add(count_, a.data(), y.data(), y.data());
    ExpectEach(y, [&](size_t i) { return a[i] + (a[i] + b[i]) * b[i]; });
  }

  void TestForms(const quern_f32_vbinary_config& config) const {
    for (const quern_binary_operation operation : kBinaryOperations) {
      for (const auto form : {quern_binary_form_arrays, quern_binary_form_a, quern_binary_form_b}) {
        TestForm(config.rows[operation][form], operation, form);
      }
    }
  }

  void TestSpread(const quern_f32_vbinary_config& config) const {
    const GuardedBuffer<float> x(Random().Floats(5), guard_);
    const GuardedBuffer<float> y(3 * count_ + QUERN_SPREAD_SLACK, guard_);
    config.spread(3, count_, x.data(), 2, y.data());
    for (size_t i = 0; i < 3 * count_; i++) {
      ASSERT_EQ(y[i], x[i / count_ * 2]);
    }
  }

 private:
  // In place, over an operand that does not repeat.
  void TestForm(quern_f32_binary_rows_fn ukernel, quern_binary_operation operation,
                quern_binary_form form) const {
    const Rows a = RandomRows(2, form == quern_binary_form_a ? 1 : count_);
    const Rows b = RandomRows(2, form == quern_binary_form_b ? 1 : count_, 1, 3);
    const StridedRows x(a, 1, guard_);
    const StridedRows y(b, 2, guard_);
    const StridedRows& z = form == quern_binary_form_a ? y : x;
    ukernel(2, count_, x.data(), x.stride(), y.data(), y.stride(), z.data(), z.stride());
    ASSERT_TRUE(z.GapsAreUntouched());
    for (size_t at = 0; at < 2 * count_; at++) {
      const size_t r = at / count_;
      const size_t i = at % count_;
      ASSERT_EQ(z.At(r, i),
                ReferenceBinary(operation, a[r][i % a[r].size()], b[r][i % b[r].size()]));
    }
  }
};

}  // namespace quern::test

#endif

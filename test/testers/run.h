// The base of the testers whose kernels take one run of elements.
#ifndef QUERN_TEST_TESTERS_RUN_H
#define QUERN_TEST_TESTERS_RUN_H

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "test/references/convert.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"

namespace quern::test {

class RunTester {
 public:
  RunTester(size_t count, Guard guard) : count_(count), guard_(guard) {}

 protected:
  uint64_t Seed() const { return 2 * count_ + (guard_ == Guard::kAfter ? 1 : 0); }

  GuardedBuffer<float> Floats(uint64_t seed) const {
    return GuardedBuffer<float>(Random(seed).Floats(count_), guard_);
  }

  // Negative numbers, with NaN and +Inf among them.
  std::vector<float> Logarithms() const {
    std::vector<float> x = Random(count_).Floats(count_, -9, -1);
    for (size_t i = 0; i < count_; i++) {
      x[i] = i % 5 == 1 ? NAN : i % 7 == 2 ? INFINITY : x[i];
    }
    return x;
  }

  template <typename Expected>
  static void ExpectEach(const GuardedBuffer<float>& y, Expected expected) {
    for (size_t i = 0; i < y.size(); i++) {
      ASSERT_PRED2(SameValue, y[i], expected(i)) << "at " << i << " of " << y.size();
    }
  }

  size_t count_;
  Guard guard_;
};

}  // namespace quern::test

#endif

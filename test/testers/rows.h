// The base of the tests of whatever turns strided rows into strided rows.
#ifndef QUERN_TEST_TESTERS_ROWS_H
#define QUERN_TEST_TESTERS_ROWS_H

#include <gtest/gtest.h>

#include <cfloat>
#include <functional>
#include <vector>

#include "test/references/rows.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"

namespace quern::test {

using Rows = std::vector<std::vector<float>>;

inline Rows RandomRows(size_t rows, size_t count, float low = -4, float high = 4) {
  Random random(count);
  Rows x;
  while (x.size() < rows) {
    x.push_back(random.Floats(count, low, high));
  }
  return x;
}

// Large means, huge and tiny magnitudes, equal values, and one element unlike the others.
inline Rows HardRows(size_t count) {
  Random random(count);
  Rows x;
  for (const float scale : {1.0f, 50.0f, 1e18f, 1e30f, FLT_MAX, 1e-20f, 1e-30f, 1e-42f}) {
    for (const float width : {2.0f, 1e-3f, 2e-7f, 0.0f}) {
      x.push_back(random.Floats(count, 1 - width, 1));
      const float factor = random.Coin() ? scale : -scale;
      std::for_each(x.back().begin(), x.back().end(), [&](float& value) { value *= factor; });
    }
  }
  for (const float rest : {0.0f, 0.1f, 1e6f, -INFINITY}) {
    for (const float odd : {0.0f, 1e6f + 0.0625f, -30.0f, FLT_MAX, -INFINITY, INFINITY, -NAN}) {
      x.emplace_back(count, rest);
      x.back()[random.Between(0, count - 1)] = odd;
    }
  }
  return x;
}

// Rows with `gap` elements between them, which start as NaN.
class StridedRows {
 public:
  StridedRows(size_t rows, size_t count, size_t gap, Guard guard = Guard::kAfter)
      : count_(count),
        stride_(count + gap),
        buffer_(rows * count == 0 ? 0 : rows * stride_ - gap, guard) {}
  StridedRows(const Rows& x, size_t gap, Guard guard = Guard::kAfter)
      : StridedRows(x.size(), x[0].size(), gap, guard) {
    for (size_t r = 0; r < x.size() && count_ != 0; r++) {
      std::copy(x[r].begin(), x[r].end(), data() + r * stride_);
    }
  }

  float* data() const { return buffer_.data(); }
  size_t stride() const { return stride_; }
  float At(size_t row, size_t i) const { return buffer_[row * stride_ + i]; }

  bool GapsAreUntouched() const {
    bool untouched = true;
    for (size_t at = count_; at < buffer_.size(); at += stride_) {
      untouched = untouched && buffer_.Untouched(at, at + stride_ - count_);
    }
    return untouched;
  }

 private:
  size_t count_, stride_;
  GuardedBuffer<float> buffer_;
};

using RowsCall = std::function<void(size_t rows, const float* input, size_t input_stride,
                                    float* output, size_t output_stride)>;
using RowReference = std::function<BoundedRow(const std::vector<float>&)>;

// Holds each row to its bound. In place, and for the last row alone, the bits must be the same.
inline void TestRows(const Rows& x, const RowsCall& call, const RowReference& reference) {
  const size_t count = x[0].size();
  const StridedRows input(x, 0, Guard::kAfter);
  const StridedRows output(x.size(), count, 1, Guard::kBefore);
  const StridedRows both(x, 3, kBothGuards[count % 2]);
  std::vector<float> alone = x.back();
  call(x.size(), input.data(), input.stride(), output.data(), output.stride());
  call(x.size(), both.data(), both.stride(), both.data(), both.stride());
  call(1, alone.data(), count, alone.data(), count);
  ASSERT_TRUE(output.GapsAreUntouched() && both.GapsAreUntouched());
  for (size_t r = 0; r < x.size(); r++) {
    const BoundedRow expected = reference(x[r]);
    for (size_t i = 0; i < count; i++) {
      const float y = output.At(r, i);
      const auto same = [=](float other) { return std::isnan(y) ? std::isnan(other) : other == y; };
      if (!expected[i].Admits(y) || !same(both.At(r, i)) ||
          (r + 1 == x.size() && !same(alone[i]))) {
        FAIL() << "row " << r << ", element " << i << " of " << count << ": " << x[r][i]
               << " gives " << y << ", and " << both.At(r, i) << " in place, for "
               << expected[i].value;
      }
    }
  }
}

}  // namespace quern::test

#endif

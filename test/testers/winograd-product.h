#ifndef QUERN_TEST_TESTERS_WINOGRAD_PRODUCT_H
#define QUERN_TEST_TESTERS_WINOGRAD_PRODUCT_H

#include <gtest/gtest.h>

#include "src/ukernels/matmul/f32_winograd_product/product.h"
#include "test/references/winograd.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class WinogradProductMicrokernelTester {
  QUERN_SETTER(size_t, points, 6)
  QUERN_SETTER(bool, plain, false)
  QUERN_SETTER(size_t, tiles, 1)
  QUERN_SETTER(size_t, depth, 3)
  QUERN_SETTER(size_t, vectors, 1)

  void Test(const quern_f32_winograd_product_config& config) const {
    const size_t lanes = config.lanes;
    const size_t vector_step = tiles_ * points_ * lanes;
    const size_t input_row_step = (depth_ + lanes - 1) / lanes * vector_step;
    const size_t output_row_step = vectors_ * vector_step;
    for (const Guard guard : kBothGuards) {
      Random random(tiles_ + depth_);
      const GuardedBuffer<float> input(random.Floats(points_ * input_row_step), guard);
      const GuardedBuffer<float> weights(random.Floats(vectors_ * lanes * depth_ * Rows() * 3),
                                         guard);
      const GuardedBuffer<float> output(std::vector<float>(points_ * output_row_step, kUnused),
                                        guard);
      quern_winograd_product product = {
          points_,         {},          depth_,         vectors_, input.data(),
          input_row_step,  vector_step, weights.data(), Rows(),   output.data(),
          output_row_step, vector_step};
      // The last row leaves out the first tile, and the one before it the last.
      for (size_t y = 0; y < points_; y++) {
        product.tiles[y] = {y == points_ - 1 ? 1U : 0U, tiles_ - (y == points_ - 2 ? 1 : 0)};
      }
      config.ukernel(&product);

      for (size_t i = 0; i < output.size(); i++) {
        const size_t y = i / output_row_step;
        const size_t point = i % vector_step / lanes;
        if (point / points_ < product.tiles[y].first || point / points_ >= product.tiles[y].end) {
          ASSERT_EQ(output[i], kUnused) << "at " << i;
          continue;
        }
        double sum = 0;
        for (size_t k = 0; k < depth_; k++) {
          const float* filter =
              weights.data() + FilterIndex(k, i / vector_step % vectors_) * lanes + i % lanes;
          sum += Weight(filter, SliceDepth(k) * 3 * lanes, lanes, y, point % points_) *
                 input[y * input_row_step + k / lanes * vector_step + point * lanes + k % lanes];
        }
        ASSERT_NEAR(output[i], sum, 2e-4) << tiles_ << " tiles, depth " << depth_ << ", at " << i;
      }
    }
  }

 private:
  static constexpr float kUnused = 1e9;
  static constexpr size_t kSlice = QUERN_WINOGRAD_SLICE_DEPTH;

  size_t Rows() const { return plain_ ? 3 : points_; }
  size_t SliceDepth(size_t k) const { return std::min(kSlice, depth_ - k / kSlice * kSlice); }

  // In vectors.
  size_t FilterIndex(size_t k, size_t vector) const {
    return 3 * ((k / kSlice * kSlice * vectors_ + vector * SliceDepth(k)) * Rows() + k % kSlice);
  }

  double Weight(const float* filter, size_t row_step, size_t step, size_t y, size_t x) const {
    double weight = 0;
    for (size_t row = plain_ ? 0 : y; row < (plain_ ? 3 : y + 1); row++) {
      for (size_t column = 0; column < 3; column++) {
        weight += (plain_ ? WinogradFactor(y, row) : 1) * WinogradFactor(x, column) *
                  filter[row * row_step + column * step];
      }
    }
    return weight;
  }
};

}  // namespace quern::test

#endif

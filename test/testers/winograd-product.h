#ifndef QUERN_TEST_TESTERS_WINOGRAD_PRODUCT_H
#define QUERN_TEST_TESTERS_WINOGRAD_PRODUCT_H

#include <gtest/gtest.h>

#include "src/ukernels/f32_winograd_product/product.h"
#include "test/references/winograd.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class WinogradProductMicrokernelTester {
  QUERN_SETTER(size_t, points, 6)
  QUERN_SETTER(size_t, tiles, 1)
  QUERN_SETTER(size_t, depth, 3)
  QUERN_SETTER(size_t, vectors, 1)

  void Test(const quern_f32_winograd_product_config& config) const {
    const size_t lanes = config.lanes;
    const size_t width = vectors_ * lanes;
    const size_t input_step = tiles_ * points_ * lanes;
    for (const Guard guard : kBothGuards) {
      Random random(tiles_ + depth_);
      const GuardedBuffer<float> input(random.Floats((depth_ + lanes - 1) / lanes * input_step),
                                       guard);
      const GuardedBuffer<float> weights(random.Floats(width * depth_ * 3), guard);
      const GuardedBuffer<float> output(tiles_ * points_ * width, guard);
      const quern_winograd_product product = {
          points_,    tiles_,         depth_,        vectors_,        input.data(),
          input_step, weights.data(), output.data(), points_ * width, width};
      config.ukernel(&product);

      for (size_t i = 0; i < output.size(); i++) {
        const size_t row = i / width;
        const size_t j = i % width;
        double sum = 0;
        for (size_t tap = 0; tap < 3; tap++) {
          const double factor = WinogradFactor(row % points_, tap);
          for (size_t k = 0; k < depth_; k++) {
            sum += factor * weights[((j / lanes * depth_ + k) * 3 + tap) * lanes + j % lanes] *
                   input[k / lanes * input_step + row * lanes + k % lanes];
          }
        }
        ASSERT_NEAR(output[i], sum, 2e-5) << tiles_ << " tiles, depth " << depth_ << ", at " << i;
      }
    }
  }
};

}  // namespace quern::test

#endif

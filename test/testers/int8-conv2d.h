#ifndef QUERN_TEST_TESTERS_INT8_CONV2D_H
#define QUERN_TEST_TESTERS_INT8_CONV2D_H

#include <gtest/gtest.h>

#include <cstring>

#include "src/ops/nn/conv2d/method.h"
#include "test/references/conv2d.h"
#include "test/references/int8.h"
#include "test/support/guarded-buffer.h"
#include "test/support/int8.h"
#include "test/support/threads.h"

namespace quern::test {

// One int8 convolution with seeded, full-range data. `geometry` gives its shape alone.
class Int8Conv2dTester {
 public:
  Int8Conv2dTester(Random& random, const quern_conv2d_options& geometry, size_t batch,
                   size_t height, size_t width)
      : geometry_(geometry),
        batch_(batch),
        height_(height),
        width_(width),
        depth_(geometry.input_channels / geometry.groups * geometry.kernel_height *
               geometry.kernel_width),
        requantization(random, geometry.output_channels, depth_),
        input(FullRangeInt8(random, batch * height * width * geometry.input_channels)),
        weights(FullRangeInt8(random, geometry.output_channels * depth_)) {}

  // Holds every method that takes the layer to the definition, and gives how many there were.
  size_t TestEveryMethod() const {
    std::vector<float> centred(input.begin(), input.end());
    for (float& value : centred) {
      value -= static_cast<float>(requantization.input.zero_point);
    }
    const std::vector<double> sums =
        ReferenceConv2d(geometry_, batch_, height_, width_, centred.data(),
                        std::vector<float>(weights.begin(), weights.end()).data());
    std::vector<int8_t> expected(sums.size());
    for (size_t i = 0; i < sums.size(); i++) {
      expected[i] = ReferenceRequantize(requantization, i % geometry_.output_channels,
                                        static_cast<int64_t>(sums[i]));
    }
    size_t count = 0;
    for (size_t i = 0; const quern_conv2d_method* method = quern_list_int8_conv2d_methods(i); i++) {
      const quern_int8_conv2d_options o = Options();
      quern_int8_conv2d* op = nullptr;
      const quern_status status =
          quern_create_int8_conv2d_by(method, &o, GuardedBuffer(weights).data(),
                                      requantization.weight_scales, requantization.bias, &op);
      if (status != quern_status_unsupported_algorithm) {
        count++;
        EXPECT_EQ(status, quern_status_success);
        EXPECT_TRUE(Run(op, expected.size(), 1, Guard::kAfter) == expected) << "method " << i;
        EXPECT_TRUE(Run(op, expected.size(), 3, Guard::kBefore) == expected) << "method " << i;
        quern_delete_int8_conv2d(op);
      }
    }
    return count;
  }

  quern_int8_conv2d_options Options() const {
    quern_int8_conv2d_options o = quern_default_int8_conv2d_options();
    // The two structs start alike.
    std::memcpy(&o, &geometry_, offsetof(quern_int8_conv2d_options, input));
    o.struct_size = sizeof o;
    requantization.CopyTo(o);
    return o;
  }

 private:
  std::vector<int8_t> Run(const quern_int8_conv2d* op, size_t count, size_t thread_count,
                          Guard guard) const {
    size_t size = 0;
    quern_get_int8_conv2d_workspace_size(op, batch_, height_, width_, thread_count, &size);
    EXPECT_LE(size, 2000000 * thread_count);
    const GuardedBuffer<char> workspace(size, guard);
    const GuardedBuffer<int8_t> output(count, guard);
    const quern_threads threads = Threads(thread_count);
    EXPECT_EQ(quern_run_int8_conv2d(op, batch_, height_, width_, GuardedBuffer(input, guard).data(),
                                    output.data(), workspace.data(), size, &threads),
              quern_status_success);
    return output.ToVector();
  }

  quern_conv2d_options geometry_;
  size_t batch_, height_, width_, depth_;

 public:
  RandomRequantization requantization;
  std::vector<int8_t> input, weights;
};

}  // namespace quern::test

#endif

#include "src/base/sizes.h"
#include "src/ukernels/channelwise/i8_dwconv/dwconv.h"
#include "test/support/every-isa.h"
#include "test/testers/int8-conv2d.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(Int8DepthwiseTest);
QUERN_EVERY_ISA_SUITE(Int8DepthwiseLargeTest);

quern_conv2d_options Depthwise(size_t channels, size_t kernel, size_t stride, size_t dilation = 1) {
  quern_conv2d_options o = quern_default_conv2d_options();
  o.input_channels = o.output_channels = o.groups = channels;
  o.kernel_height = o.kernel_width = kernel;
  o.stride_height = o.stride_width = stride;
  o.dilation_height = o.dilation_width = dilation;
  o.padding_top = o.padding_left = o.padding_bottom = o.padding_right = kernel / 2 * dilation;
  return o;
}

// The direct method takes every layer, so a second is the depthwise one.
void ExpectExact(Random& random, const quern_conv2d_options& o, size_t batch, size_t height,
                 size_t width) {
  Int8Conv2dTester tester(random, o, batch, height, width);
  if (random.Coin()) {
    tester.requantization.Shrink();
  }
  EXPECT_GE(tester.TestEveryMethod(), 2U);
}

void TestRandomGeometries(int cases, size_t channels, size_t largest) {
  Random random(channels);
  for (int i = 0; i < cases; i++) {
    SCOPED_TRACE(i);
    quern_conv2d_options o = Depthwise(random.Between(1, channels), 1, 1);
    o.output_channels *= o.groups < 8 ? random.Pick({1, 2, 3, 11}) : random.Pick({1, 1, 1, 2});
    const auto draw_axis = [&](size_t& kernel, size_t& stride, size_t& dilation, size_t& before,
                               size_t& after) {
      kernel = random.Pick({1, 2, 3, 3, 4, 5});
      stride = random.Pick({1, 1, 2, 2, 3, 4, 6});
      dilation = random.Pick({1, 1, 1, 2, 3, 4});
      before = random.Pick({0, 1, 2, 9});
      after = random.Pick({0, 1, 2, 9});
      return size_sub((kernel - 1) * dilation, before + after) + random.Between(1, largest);
    };
    const size_t height = draw_axis(o.kernel_height, o.stride_height, o.dilation_height,
                                    o.padding_top, o.padding_bottom);
    const size_t width = draw_axis(o.kernel_width, o.stride_width, o.dilation_width, o.padding_left,
                                   o.padding_right);
    ExpectExact(random, o, 1 + i % 3 / 2, height, width);
  }
}

TEST_P(Int8DepthwiseTest, RandomGeometries) { TestRandomGeometries(6, 5, 4); }
TEST_P(Int8DepthwiseLargeTest, RandomGeometries) { TestRandomGeometries(60, 36, 12); }

TEST_P(Int8DepthwiseLargeTest, ManyStripsOfRowsColumnsAndChannels) {
  Random random;
  for (const size_t stride : {1, 2}) {
    ExpectExact(random, Depthwise(3, 3, stride), 2, 67, 3);
    ExpectExact(random, Depthwise(3, 3, stride, 3), 1, 200, 2);
    ExpectExact(random, Depthwise(3, 5, stride), 1, 2, 240);
    ExpectExact(random, Depthwise(66, 3, stride), 1, 2, 59);
    ExpectExact(random, Depthwise(333, 5, stride), 1, 3, 7);
  }
}

// Long rows take several slides, and threads cut rows anywhere.
TEST_P(Int8DepthwiseLargeTest, Random3x3) {
  Random random;
  for (int i = 0; i < 40; i++) {
    SCOPED_TRACE(i);
    quern_conv2d_options o = Depthwise(random.Between(1, i % 2 == 0 ? 70 : 8), 3, 1);
    o.stride_width = random.Between(1, 2);
    o.stride_height = random.Between(1, 3);
    o.dilation_height = random.Between(1, 2);
    for (size_t* side : {&o.padding_top, &o.padding_left, &o.padding_bottom, &o.padding_right}) {
      *side = random.Pick({0, 1, 1, 4});
    }
    o.padding_left += i == 1 ? 130 : 0;
    const size_t height = size_sub(2 * o.dilation_height, o.padding_top) + random.Between(1, 3);
    const size_t width = size_sub(2, o.padding_left) + random.Between(1, i % 2 == 0 ? 8 : 130);
    Int8Conv2dTester tester(random, o, 1 + i % 3 / 2, height, width);
    tester.requantization.Shrink();
    EXPECT_GE(tester.TestEveryMethod(), quern_get_i8_dwconv_config()->slide != nullptr ? 3U : 2U);
  }
}

// Either side of where the kernels change their way to requantise, with sums at the ends of int32.
TEST_P(Int8DepthwiseTest, MultipliersNearAHalfAndOne) {
  Random random;
  Int8Conv2dTester tester(random, Depthwise(4, 3, 1), 1, 1, 2);
  std::fill(tester.weights.begin(), tester.weights.end(), 0);
  const int32_t biases[] = {INT32_MAX, INT32_MIN, 101, -101};
  for (const auto rounding : {quern_int8_rounding_float, quern_int8_rounding_fixed}) {
    for (const float scale : {0x1.fffffep-2f, 0.5f, 0x1.fffffep-1f, 1.0f}) {
      const std::vector<float> scales(4, scale);
      quern_requantization& requantization = tester.requantization;
      requantization = quern_default_requantization();
      requantization.weight_scales = scales.data();
      requantization.bias = biases;
      requantization.rounding = rounding;
      EXPECT_GE(tester.TestEveryMethod(), 2U);
    }
  }
}

TEST_P(Int8DepthwiseLargeTest, SignalsDownOneColumn) {
  Random random;
  for (const size_t stride : {1, 2, 3}) {
    quern_conv2d_options o = Depthwise(19, 5, stride, random.Between(1, 2));
    o.kernel_width = 1;
    o.padding_left = o.padding_right = 0;
    o.padding_bottom = 0;
    o.output_channels *= stride;
    for (const size_t width : {1, 2}) {
      ExpectExact(random, o, 2, 130, width);
    }
  }
}

// A strip then starts among the copies of one input channel.
TEST_P(Int8DepthwiseLargeTest, AMultiplierCrossesStrips) {
  Random random;
  for (const size_t multiplier : {3, 13, 150}) {
    quern_conv2d_options o = Depthwise(400 / multiplier, 5, 1);
    o.output_channels *= multiplier;
    ExpectExact(random, o, 1, 2, 7);
  }
}

TEST_P(Int8DepthwiseLargeTest, WindowsFarLargerThanTheImage) {
  Random random;
  ExpectExact(random, Depthwise(3, 31, 1), 1, 3, 30);
  ExpectExact(random, Depthwise(3, 3, 1, 40), 1, 2, 150);
  ExpectExact(random, Depthwise(3, 3, 1, 1000000000), 1, 3, 9);
  ExpectExact(random, Depthwise(3, 3, QUERN_MAX_NN_DIMENSION), 1, 3, 9);
  // Its ring is too large for a whole tile, or on most ISAs for one column.
  for (const size_t taps : {1500, 20000}) {
    quern_conv2d_options o = Depthwise(1, 1, 1, 2);
    o.kernel_width = taps;
    EXPECT_GE(Int8Conv2dTester(random, o, 1, 1, 2 * taps + 8).TestEveryMethod(), 1U);
  }
}

// Each pair of products overflows 16 bits.
TEST_P(Int8DepthwiseTest, TheLargestProductsAreExact) {
  for (const int8_t input : {int8_t{-128}, int8_t{127}}) {
    Random random;
    Int8Conv2dTester tester(random, Depthwise(2, 3, 1), 1, 4, 3);
    std::fill(tester.input.begin(), tester.input.end(), input);
    std::fill(tester.weights.begin(), tester.weights.end(), -128);
    const float scales[] = {0x1p-12f, 0x1p-13f};
    quern_requantization& requantization = tester.requantization;
    requantization = quern_default_requantization();
    requantization.weight_scales = scales;
    requantization.input.zero_point = -1 - input;
    EXPECT_GE(tester.TestEveryMethod(), 2U);
  }
}

}  // namespace
}  // namespace quern::test

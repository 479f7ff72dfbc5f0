#include "test/testers/int8-conv2d.h"

#include "quern/int8-fully-connected.h"
#include "test/support/every-isa.h"
#include "test/testers/conv2d.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(Int8Conv2dTest);
QUERN_EVERY_ISA_SUITE(Int8Conv2dLargeTest);

void DrawPadding(Random& random, quern_conv2d_options& o) {
  for (size_t* side : {&o.padding_top, &o.padding_left, &o.padding_bottom, &o.padding_right}) {
    *side = random.Pick<size_t>({0, 0, 1, 1, 2, 5});
  }
}

void TestRandomWindows(int cases, size_t channels, size_t largest) {
  Random random(channels);
  for (int i = 0; i < cases; i++) {
    SCOPED_TRACE(i);
    quern_conv2d_options o = quern_default_conv2d_options();
    o.groups = random.Pick<size_t>({1, 1, 2, 3});
    o.input_channels = o.groups * random.Between(1, channels);
    o.output_channels = o.groups * random.Between(1, 2 * channels);
    if (i % 4 != 0) {
      for (size_t* size : {&o.kernel_height, &o.kernel_width}) {
        *size = random.Pick<size_t>({1, 2, 3, 3, 5});
      }
      for (size_t* step :
           {&o.stride_height, &o.stride_width, &o.dilation_height, &o.dilation_width}) {
        *step = random.Pick<size_t>({1, 1, 1, 2, 3});
      }
      DrawPadding(random, o);
    }
    const size_t height = (o.kernel_height - 1) * o.dilation_height + random.Between(1, largest);
    const size_t width = (o.kernel_width - 1) * o.dilation_width + random.Between(1, largest);
    EXPECT_GE(Int8Conv2dTester(random, o, 1 + i % 3 / 2, height, width).TestEveryMethod(), 1U);
  }
}

void TestRandom3x3(int cases, size_t channels, size_t largest) {
  Random random(channels);
  for (int i = 0; i < cases; i++) {
    SCOPED_TRACE(i);
    quern_conv2d_options o = Options3x3(random.Between(2, channels), random.Between(1, channels));
    o.groups = 1 + i % 3 / 2;
    o.input_channels *= o.groups;
    o.output_channels *= o.groups;
    DrawPadding(random, o);
    const size_t height = random.Between(3, largest);
    const size_t width = random.Between(3, largest);
    EXPECT_GE(Int8Conv2dTester(random, o, 1 + i % 2, height, width).TestEveryMethod(), 2U);
  }
}

TEST_P(Int8Conv2dTest, RandomWindows) { TestRandomWindows(12, 6, 4); }
TEST_P(Int8Conv2dTest, Random3x3) { TestRandom3x3(3, 19, 4); }
TEST_P(Int8Conv2dLargeTest, RandomWindows) { TestRandomWindows(40, 40, 14); }
TEST_P(Int8Conv2dLargeTest, RandomWide3x3) { TestRandom3x3(6, 20, 50); }
TEST_P(Int8Conv2dLargeTest, RandomDeep3x3) { TestRandom3x3(6, 150, 9); }

// Every product is 255·128, and the scale of 2^−25 shows the sum's upper bits.
TEST_P(Int8Conv2dLargeTest, TheLargestSumsAreExact) {
  for (const size_t inputs : {3640, 3641, QUERN_MAX_INT8_DEPTH / 9}) {
    Random random;
    Int8Conv2dTester tester(random, Options3x3(inputs, 2, 0), 1, 4, 4);
    std::fill(tester.input.begin(), tester.input.end(), -128);
    std::fill(tester.weights.begin(), tester.weights.end(), -128);
    tester.requantization.scales = {0x1p-25f, 0x1p-24f};
    static_cast<quern_requantization&>(tester.requantization) = quern_default_requantization();
    tester.requantization.weight_scales = tester.requantization.scales.data();
    tester.requantization.input.zero_point = 127;
    tester.TestEveryMethod();
  }
}

TEST(Int8Conv2d, CreateRefusesBadOptions) {
  using Options = quern_int8_conv2d_options;
  const std::pair<void (*)(Options&), quern_status> cases[] = {
      {[](Options& o) { o.input.scale = 0; }, quern_status_invalid_scale},
      {[](Options& o) { o.input.scale = -1; }, quern_status_invalid_scale},
      {[](Options& o) { o.output.scale = NAN; }, quern_status_invalid_scale},
      {[](Options& o) { o.output.scale = INFINITY; }, quern_status_invalid_scale},
      {[](Options& o) { o.input.scale = 1e30f, o.output.scale = 1e-30f; },
       quern_status_invalid_scale},
      {[](Options& o) { o.input.zero_point = 128; }, quern_status_invalid_scale},
      {[](Options& o) { o.output.zero_point = -129; }, quern_status_invalid_scale},
      {[](Options& o) { o.output_channels = 2; }, quern_status_invalid_scale},
      {[](Options& o) { o.output_max = 128; }, quern_status_invalid_clamp},
      {[](Options& o) { o.output_min = 1, o.output_max = 0; }, quern_status_invalid_clamp},
      {[](Options& o) { std::memset(&o.rounding, 1, 4); }, quern_status_invalid_enum},
      {[](Options& o) { o.input_channels = 65537; }, quern_status_size_overflow},
      {[](Options& o) { o.kernel_height = o.kernel_width = 257; }, quern_status_size_overflow},
      {[](Options& o) { o.groups = 2; }, quern_status_invalid_groups},
  };
  const GuardedBuffer<int8_t> unreadable(0);
  const float scales[] = {1, 0};
  quern_int8_conv2d* op = nullptr;
  for (const auto& [spoil, status] : cases) {
    Options o = quern_default_int8_conv2d_options();
    o.input_channels = o.output_channels = 1;
    o.input.scale = o.output.scale = 1;
    spoil(o);
    EXPECT_EQ(quern_create_int8_conv2d(&o, unreadable.data(), scales, nullptr, &op), status);
  }
  EXPECT_EQ(op, nullptr);
}

// With one input of 0, each output is its bias, requantised.
std::vector<int> Requantize(const std::vector<int32_t>& sums, float scale,
                            quern_int8_rounding rounding) {
  quern_int8_fully_connected_options o = quern_default_int8_fully_connected_options();
  o.input_channels = 1;
  o.output_channels = sums.size();
  o.input.scale = o.output.scale = 1;
  o.rounding = rounding;
  const std::vector<int8_t> weights(sums.size(), 3);
  quern_int8_fully_connected* op = nullptr;
  EXPECT_EQ(quern_create_int8_fully_connected(
                &o, weights.data(), std::vector(sums.size(), scale).data(), sums.data(), &op),
            quern_status_success);
  size_t size = 0;
  quern_get_int8_fully_connected_workspace_size(op, 1, 1, &size);
  const int8_t zero = 0;
  std::vector<int8_t> output(sums.size());
  EXPECT_EQ(quern_get_int8_fully_connected_weights(op, output.data()), quern_status_success);
  EXPECT_EQ(output, weights);
  EXPECT_EQ(quern_run_int8_fully_connected(op, 1, &zero, output.data(),
                                           GuardedBuffer<char>(size).data(), size, nullptr),
            quern_status_success);
  quern_delete_int8_fully_connected(op);
  return {output.begin(), output.end()};
}

TEST_P(Int8Conv2dTest, TheRoundingsDifferAtTies) {
  using Values = std::vector<int>;
  const std::vector<int32_t> sums = {-6, -2, 1, 2, 5, 10};
  EXPECT_EQ(Requantize(sums, 0.25f, quern_int8_rounding_float), (Values{-2, 0, 0, 0, 1, 2}));
  EXPECT_EQ(Requantize(sums, 0.25f, quern_int8_rounding_fixed), (Values{-2, -1, 1, 1, 2, 3}));
  // Truly 11.499.
  const float scale = std::ldexp(1583594044.0f, -40);
  EXPECT_EQ(Requantize({7984}, scale, quern_int8_rounding_float), Values{11});
  EXPECT_EQ(Requantize({7984}, scale, quern_int8_rounding_fixed), Values{12});
  for (const auto rounding : {quern_int8_rounding_float, quern_int8_rounding_fixed}) {
    EXPECT_EQ(Requantize({INT32_MIN, -1, 0, 1, INT32_MAX}, 1e6f, rounding),
              (Values{-128, -128, 0, 127, 127}));
    EXPECT_EQ(Requantize({INT32_MIN, INT32_MAX}, 0.49999997f, rounding), (Values{-128, 127}));
  }
}

}  // namespace
}  // namespace quern::test

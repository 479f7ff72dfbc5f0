#include "test/testers/conv2d.h"

#include <array>
#include <cstring>
#include <functional>

#include "quern/conv1d.h"
#include "test/support/every-isa.h"

namespace quern::test {
namespace {

constexpr quern_conv2d_algorithm kAuto = quern_conv2d_algorithm_auto;
constexpr quern_conv2d_algorithm kDirect = quern_conv2d_algorithm_direct;
constexpr quern_conv2d_algorithm kWinograd43 = quern_conv2d_algorithm_winograd43;
constexpr quern_conv2d_algorithm kAlgorithms[] = {kDirect, quern_conv2d_algorithm_winograd23,
                                                  kWinograd43, quern_conv2d_algorithm_winograd63};

// Input channels, output channels, and the image's side.
constexpr std::array<size_t, 3> kTenShapes[] = {
    {16, 32, 8},    {64, 64, 56},  {64, 128, 56}, {128, 128, 28}, {256, 256, 14},
    {256, 512, 14}, {512, 512, 7}, {512, 512, 4}, {512, 512, 2},  {3, 64, 112}};

QUERN_EVERY_ISA_SUITE(Conv2dTest);
QUERN_EVERY_ISA_SUITE(Conv2dLargeTest);

// Draws the padding, the activation, the clamp, the bias, the residual, the pixel strides, and a
// size that the window fits.
Conv2dTester RandomCase(Random& random, quern_conv2d_options o, size_t largest) {
  for (size_t* side : {&o.padding_top, &o.padding_left, &o.padding_bottom, &o.padding_right}) {
    *side = random.Pick<size_t>({0, 0, 1, 1, 1, 2, 5});
  }
  o.output_min = random.Pick({-INFINITY, 0.0f});
  o.output_max = random.Pick({INFINITY, 2.0f});
  DrawActivation(random, o);
  const auto stride = [&](size_t channels) {
    return random.Coin() ? 0 : channels + random.Between(0, 9);
  };
  o.input_pixel_stride = stride(o.input_channels);
  o.residual_pixel_stride = stride(o.output_channels);
  o.output_pixel_stride = stride(o.output_channels);
  const auto size = [&](size_t reach, size_t padding) {
    return std::max(random.Between(1, largest) + padding, reach + 1) - padding;
  };
  const size_t height =
      size((o.kernel_height - 1) * o.dilation_height, o.padding_top + o.padding_bottom);
  const size_t width =
      size((o.kernel_width - 1) * o.dilation_width, o.padding_left + o.padding_right);
  const auto batch = random.Pick<size_t>({1, 1, 2, 3});
  const bool has_bias = random.Coin();
  return {o,     batch,    height,
          width, has_bias, static_cast<Conv2dTester::Residual>(random.Between(0, 2))};
}

void TestWithThreads(Random& random, const Conv2dTester& tester, const Conv2d& conv) {
  const std::vector<float> alone =
      tester.Test(conv, random.Coin() ? Guard::kAfter : Guard::kBefore);
  EXPECT_EQ(tester.Run(conv, random.Between(2, 5)), alone);
}

void TestRandomWindows(int cases, size_t channels, size_t largest) {
  Random random(channels);
  for (int i = 0; i < cases; i++) {
    SCOPED_TRACE(i);
    quern_conv2d_options o = quern_default_conv2d_options();
    const bool depthwise = i % 3 == 0;
    o.groups = depthwise ? random.Between(1, 40) : random.Pick<size_t>({1, 1, 2, 3});
    o.input_channels = o.groups * (depthwise ? 1 : random.Between(1, channels));
    o.output_channels = o.groups * (depthwise ? 1 : random.Between(1, 2 * channels) / o.groups + 1);
    for (size_t* kernel : {&o.kernel_height, &o.kernel_width}) {
      *kernel = random.Pick<size_t>({1, 1, 2, 3, 3, 3, 5});
    }
    for (size_t* step :
         {&o.stride_height, &o.stride_width, &o.dilation_height, &o.dilation_width}) {
      *step = random.Pick<size_t>({1, 1, 1, 2, 3});
    }
    const Conv2dTester tester = RandomCase(random, o, largest);
    TestWithThreads(random, tester, tester.Create(kAuto));
  }
}

void TestRandom3x3(int cases, size_t channels, size_t largest) {
  Random random(channels);
  for (int i = 0; i < cases; i++) {
    SCOPED_TRACE(i);
    const auto groups = random.Pick<size_t>({1, 1, 2});
    const size_t inputs = random.Between(1, channels);
    quern_conv2d_options o = Options3x3(groups * inputs, groups * random.Between(1, channels));
    o.groups = groups;
    const Conv2dTester tester = RandomCase(random, o, largest);
    for (const Conv2d& conv : tester.CreateByEveryMethod()) {
      TestWithThreads(random, tester, conv);
    }
  }
}

// Depthwise layers, multipliers and small groups, a third of them with one long axis.
void TestRandomNarrowGroups(int cases, size_t groups, size_t largest) {
  Random random(largest);
  for (int i = 0; i < cases; i++) {
    SCOPED_TRACE(i);
    quern_conv2d_options o = quern_default_conv2d_options();
    o.groups = random.Between(1, i % 2 == 0 ? 3 : groups);
    o.input_channels = o.groups * random.Pick<size_t>({1, 1, 1, 2, 3, 4});
    o.output_channels = o.groups * random.Pick<size_t>({1, 1, 1, 2, 3, 5, 8, 16});
    o.kernel_height = random.Pick<size_t>({1, 3, 5});
    o.kernel_width = random.Pick<size_t>({1, 3, 3, 5});
    if (i % 3 == 0) {
      o.kernel_height = o.kernel_width = 1;
      (random.Coin() ? o.kernel_height : o.kernel_width) = random.Between(2, largest);
    }
    for (size_t* step :
         {&o.stride_height, &o.stride_width, &o.dilation_height, &o.dilation_width}) {
      *step = random.Pick<size_t>({1, 1, 1, 2, 2, 3});
    }
    const Conv2dTester tester = RandomCase(random, o, largest);
    for (const Conv2d& conv : tester.CreateByEveryMethod(1)) {
      TestWithThreads(random, tester, conv);
    }
  }
}

TEST_P(Conv2dTest, RandomNarrowGroups) { TestRandomNarrowGroups(24, 18, 9); }
TEST_P(Conv2dLargeTest, RandomNarrowGroups) { TestRandomNarrowGroups(30, 12, 60); }

TEST_P(Conv2dTest, ImagesNarrowerThanAStride) {
  quern_conv2d_options o = Options3x3(2, 2, 0);
  o.stride_height = o.stride_width = 3;
  o.padding_bottom = o.padding_right = 5;
  for (o.padding_left = 0; o.padding_left <= 3; o.padding_left++) {
    for (const size_t side : {1, 2}) {
      const Conv2dTester tester(o, 1, side, side);
      for (const Conv2d& conv : tester.CreateByEveryMethod(1)) {
        tester.Test(conv);
      }
    }
  }
}

TEST_P(Conv2dLargeTest, LongKernelsAlongEitherAxis) {
  Random random;
  for (const size_t channels : {1, 3, 18}) {
    for (const bool is_column : {false, true}) {
      quern_conv2d_options o = quern_default_conv2d_options();
      o.input_channels = o.output_channels = channels;
      o.groups = channels == 3 ? 1 : channels;
      (is_column ? o.kernel_height : o.kernel_width) = 101;
      (is_column ? o.padding_top : o.padding_left) = 100;
      const size_t length = 9000 / channels;
      const Conv2dTester tester(o, 1, is_column ? length : 1, is_column ? 1 : length);
      for (const Conv2d& conv : tester.CreateByEveryMethod(1)) {
        TestWithThreads(random, tester, conv);
      }
    }
  }
}

TEST_P(Conv2dTest, RandomWindows) { TestRandomWindows(45, 9, 9); }
TEST_P(Conv2dTest, RandomShapesByEveryAlgorithm) { TestRandom3x3(6, 18, 13); }
TEST_P(Conv2dLargeTest, RandomWindows) { TestRandomWindows(90, 150, 12); }
TEST_P(Conv2dLargeTest, RandomWideShapes) { TestRandom3x3(8, 24, 70); }
TEST_P(Conv2dLargeTest, RandomDeepShapes) { TestRandom3x3(8, 200, 9); }

TEST_P(Conv2dTest, DeepChannelsOnASmallImage) {
  quern_conv2d_options o = Options3x3(130, 17);
  for (const int form : {0, 1, 2}) {
    o.activation = form == 1 ? quern_activation_sigmoid : quern_activation_none;
    o.output_min = form == 1 ? -INFINITY : 0;
    o.residual_last = form == 2;
    const Conv2dTester tester(o, 1, 3, 5, true, Conv2dTester::Residual::kInPlace);
    for (const Conv2d& conv : tester.CreateByEveryMethod()) {
      tester.Test(conv);
    }
  }
}

TEST_P(Conv2dTest, DeepChannelsWithThreeStrides) {
  quern_conv2d_options o = Options3x3(130, 9);
  o.input_pixel_stride = 131;
  o.residual_pixel_stride = 14;
  o.output_pixel_stride = 11;
  const Conv2dTester tester(o, 1, 3, 3, true, Conv2dTester::Residual::kSeparate);
  tester.Test(tester.Create(kDirect));
}

TEST(Conv2d, ReadsSomeChannelsOfABufferAndWritesOthers) {
  quern_conv2d_options o = quern_default_conv2d_options();
  o.input_channels = 2;
  o.output_channels = 1;
  o.input_pixel_stride = o.residual_pixel_stride = o.output_pixel_stride = 4;
  const float weights[] = {10, 100};
  const Conv2d conv = CreateConv2d(o, weights);
  std::vector<float> pixels = {1, 2, 3, 4, 5, 6, 7, 8};
  const auto run = [&](size_t output) {
    return quern_run_conv2d(conv.get(), 1, 1, 2, pixels.data(), &pixels[3], &pixels[output],
                            nullptr, 0, nullptr);
  };
  EXPECT_EQ(run(1), quern_status_buffers_overlap);
  EXPECT_EQ(run(2), quern_status_success);
  EXPECT_EQ(pixels, std::vector<float>({1, 2, 214, 4, 5, 6, 658, 8}));
}

TEST_P(Conv2dTest, ASequenceIsAnImageOnePixelHigh) {
  quern_conv2d_options flat = quern_default_conv2d_options();
  quern_conv1d_options o = quern_default_conv1d_options();
  o.input_channels = flat.input_channels = 6;
  o.output_channels = flat.output_channels = 20;
  o.groups = flat.groups = 2;
  o.kernel_size = flat.kernel_width = 5;
  o.stride = flat.stride_width = 3;
  o.dilation = flat.dilation_width = 2;
  o.padding_before = flat.padding_left = 8;
  o.padding_after = flat.padding_right = 1;
  Random random;
  const GuardedBuffer<float> weights(random.Floats(20 * 3 * 5)), input(random.Floats(2 * 31 * 6));
  const std::vector<double> expected =
      ReferenceConv2d(flat, 2, 1, 31, input.data(), weights.data());
  quern_conv1d* conv = nullptr;
  ASSERT_EQ(quern_create_conv1d(&o, weights.data(), nullptr, &conv), quern_status_success);
  size_t length = 0, size = 0;
  EXPECT_EQ(quern_get_conv1d_output_length(conv, 31, &length), quern_status_success);
  EXPECT_EQ(length, 11U);
  EXPECT_EQ(quern_get_conv1d_workspace_size(conv, 2, 31, 1, &size), quern_status_success);
  const GuardedBuffer<char> workspace(size);
  const GuardedBuffer<float> output(expected.size());
  EXPECT_EQ(quern_run_conv1d(conv, 2, 31, input.data(), nullptr, output.data(), workspace.data(),
                             size, nullptr),
            quern_status_success);
  quern_delete_conv1d(conv);
  EXPECT_LT(PeakRelativeError(output, expected), 5e-6);
}

// A pixel by itself is never worth searching for zeros.
TEST_P(Conv2dTest, SkippingZerosChangesNoBit) {
  constexpr size_t kPixels = 19, kDepth = 131, kOutputs = 70;
  quern_conv2d_options o = quern_default_conv2d_options();
  o.input_channels = kDepth;
  o.output_channels = kOutputs;
  Random random;
  std::vector<float> input = random.Floats(kPixels * kDepth);
  for (size_t i = 0; i < input.size(); i++) {
    input[i] = i % kDepth % 3 != 0 || random.Coin() ? 0 : input[i];
  }
  std::vector<float> weights = random.Floats(kOutputs * kDepth);
  const std::vector<float> bias = random.Floats(kOutputs),
                           added = random.Floats(kPixels * kOutputs);
  const quern_threads threads = Threads(3);
  for (const float weight : {1.0f, INFINITY}) {
    weights[1] = weight;
    const Conv2d conv = CreateConv2d(o, weights.data(), bias.data());
    std::vector<float> together = added, apart = added;
    ASSERT_EQ(quern_run_conv2d(conv.get(), 1, 1, kPixels, input.data(), together.data(),
                               together.data(), nullptr, 0, &threads),
              quern_status_success);
    for (size_t i = 0; i < kPixels; i++) {
      float* pixel = &apart[i * kOutputs];
      quern_run_conv2d(conv.get(), 1, 1, 1, &input[i * kDepth], pixel, pixel, nullptr, 0, nullptr);
    }
    EXPECT_EQ(std::isnan(together[0]), std::isinf(weight));
    EXPECT_EQ(std::memcmp(together.data(), apart.data(), apart.size() * sizeof(float)), 0);
  }
}

TEST_P(Conv2dTest, PointwiseInGroups) {
  Random random;
  quern_conv2d_options o = quern_default_conv2d_options();
  o.groups = 3;
  o.input_channels = 15;
  o.output_channels = 3 * 83;
  for (const size_t side : {1, 5}) {
    const Conv2dTester tester(o, 2, side, side, true, Conv2dTester::Residual::kSeparate);
    TestWithThreads(random, tester, tester.Create(kAuto));
  }
}

TEST(Conv2d, OptionsOfTheFirstReleaseHaveNoActivation) {
  quern_conv2d_options o = quern_default_conv2d_options();
  o.input_channels = o.output_channels = 1;
  o.struct_size = offsetof(quern_conv2d_options, activation);
  o.reserved = 0xFFFFFFFF;
  o.activation = quern_activation_tanh;
  const float three = 3;
  float output = 0;
  EXPECT_EQ(quern_run_conv2d(CreateConv2d(o, &three).get(), 1, 1, 1, &three, nullptr, &output,
                             nullptr, 0, nullptr),
            quern_status_success);
  EXPECT_EQ(output, 9);
}

TEST_P(Conv2dTest, LastTilesWithoutPadding) {
  const Conv2dTester tester(Options3x3(8, 8, 0), 1, 22, 6);
  for (const Conv2d& conv : tester.CreateByEveryMethod()) {
    tester.Test(conv);
  }
}

TEST_P(Conv2dLargeTest, EveryHeightAndWidthTo26) {
  for (size_t height = 1; height <= 26; height++) {
    for (size_t width = 1; width <= 26; width++) {
      const size_t padding = std::min(height, width) < 3 ? 1 : (height + width) % 2;
      const Conv2dTester tester(Options3x3(8, 3, padding), 1, height, width);
      for (const Conv2d& conv : tester.CreateByEveryMethod()) {
        tester.Test(conv);
      }
    }
  }
}

// The references take longest, so the ISAs loop inside.
TEST(Conv2dLargeShapes, TenShapesByEveryAlgorithmOnEveryIsa) {
  for (const auto& [inputs, outputs, side] : kTenShapes) {
    const Conv2dTester tester(Options3x3(inputs, outputs), 1, side, side);
    for (const Level& level : Levels()) {
      level.Enter();
      SCOPED_TRACE(quern_get_isa_name());
      for (const quern_conv2d_algorithm algorithm : kAlgorithms) {
        if (algorithm == kWinograd43 || &level == &Levels().front()) {
          tester.Test(tester.Create(algorithm));
        }
      }
    }
    Level::Leave();
  }
}

TEST(Conv2dLargeShapes, WorkspaceStaysUnderTwoMegabytes) {
  const std::vector<float> weights(size_t{512} * 512 * 9);
  for (const auto& [inputs, outputs, side] : kTenShapes) {
    quern_conv2d_options o = Options3x3(inputs, outputs);
    o.expected_height = o.expected_width = side;
    for (const quern_conv2d_algorithm algorithm : {kAuto, kWinograd43}) {
      o.algorithm = algorithm;
      const Conv2d conv = CreateConv2d(o, weights.data());
      for (const size_t scale : {1, 10, 1000}) {
        size_t size = SIZE_MAX;
        quern_get_conv2d_workspace_size(conv.get(), 1, scale * side, scale * side, 1, &size);
        EXPECT_LE(size, 2000000U);
      }
    }
  }
}

TEST_P(Conv2dTest, OnesSumExactlyOverNan) {
  quern_conv2d_options o = quern_default_conv2d_options();
  o.input_channels = 588;
  o.output_channels = 5;
  const std::vector<float> ones(size_t{588} * 7, 1.0f);
  const GuardedBuffer<float> output(35);
  ASSERT_EQ(quern_run_conv2d(CreateConv2d(o, ones.data()).get(), 1, 1, 7, ones.data(), nullptr,
                             output.data(), nullptr, 0, nullptr),
            quern_status_success);
  EXPECT_EQ(output.ToVector(), std::vector<float>(35, 588.0f));
}

TEST_P(Conv2dTest, NanStaysInItsWindowsOrItsTiles) {
  constexpr size_t kSide = 14;
  Conv2dTester tester(Options3x3(1, 2), 1, kSide, kSide);
  tester.input()[2 * kSide + 2] = NAN;
  for (const quern_conv2d_algorithm algorithm : kAlgorithms) {
    const std::vector<float> output = tester.Run(tester.Create(algorithm));
    for (size_t i = 0; i < output.size(); i++) {
      const auto [near, far] = std::minmax({i / 2 / kSide, i / 2 % kSide});
      const bool in_window = near >= 1 && far <= 3;
      if (in_window || far >= 6 || algorithm == kDirect) {
        ASSERT_EQ(std::isnan(output[i]), in_window) << "algorithm " << algorithm << " at " << i;
      }
    }
  }
}

TEST(Conv2d, ThreadsShareOneOperator) {
  const Conv2dTester tester(Options3x3(5, 7), 1, 9, 9);
  const Conv2d conv = tester.Create(kWinograd43);
  AllAtOnce(4, [&](size_t) { tester.Test(conv); });
}

TEST(Conv2d, ReportsTheAlgorithm) {
  const auto algorithm_of = [](const Conv2d& conv) {
    quern_conv2d_algorithm algorithm = kAuto;
    EXPECT_EQ(quern_get_conv2d_algorithm(conv.get(), &algorithm), quern_status_success);
    return algorithm;
  };
  const Conv2dTester tester(Options3x3(32, 32), 1, 1, 1);
  for (const quern_conv2d_algorithm algorithm : kAlgorithms) {
    EXPECT_EQ(algorithm_of(tester.Create(algorithm)), algorithm);
  }
  EXPECT_EQ(algorithm_of(tester.Create(kAuto, 1)), kDirect);
  EXPECT_GE(algorithm_of(tester.Create(kAuto, 56)), kWinograd43);
}

TEST(Conv2d, CreateRefusesBadOptions) {
  using Options = quern_conv2d_options;
  const std::pair<void (*)(Options&), quern_status> cases[] = {
      {[](Options& o) { o.struct_size = 0; }, quern_status_invalid_struct_size},
      {[](Options& o) { o.struct_size += 8; }, quern_status_invalid_struct_size},
      {[](Options& o) { o.input_channels = 0; }, quern_status_invalid_channels},
      {[](Options& o) { o.groups = 0; }, quern_status_invalid_groups},
      {[](Options& o) { o.groups = 4; }, quern_status_invalid_groups},
      {[](Options& o) { o.kernel_width = 0; }, quern_status_invalid_kernel_size},
      {[](Options& o) { o.stride_height = 0; }, quern_status_invalid_stride},
      {[](Options& o) { o.input_pixel_stride = 3; }, quern_status_invalid_stride},
      {[](Options& o) { o.residual_pixel_stride = 5; }, quern_status_invalid_stride},
      {[](Options& o) { o.output_pixel_stride = 5; }, quern_status_invalid_stride},
      {[](Options& o) { o.output_pixel_stride = SIZE_MAX; }, quern_status_size_overflow},
      {[](Options& o) { o.dilation_width = 0; }, quern_status_invalid_dilation},
      {[](Options& o) { o.output_min = NAN; }, quern_status_invalid_clamp},
      {[](Options& o) { o.output_min = 1, o.output_max = 0; }, quern_status_invalid_clamp},
      {[](Options& o) { o.algorithm = quern_conv2d_algorithm(7); }, quern_status_invalid_enum},
      {[](Options& o) { std::memset(&o.activation, 1, 4); }, quern_status_invalid_enum},
      {[](Options& o) { o.stride_width = 2, o.algorithm = kWinograd43; },
       quern_status_unsupported_algorithm},
      {[](Options& o) { o.padding_top = SIZE_MAX; }, quern_status_size_overflow},
      {[](Options& o) { o.output_channels = SIZE_MAX / 2; }, quern_status_size_overflow},
      {[](Options& o) { o.input_channels = o.output_channels = QUERN_MAX_NN_DIMENSION; },
       quern_status_size_overflow},
      {[](Options& o) { o.kernel_height = o.kernel_width = o.input_channels = 65536; },
       quern_status_size_overflow},
  };
  const GuardedBuffer<float> unreadable(0);
  quern_conv2d* conv = nullptr;
  for (const auto& [spoil, status] : cases) {
    Options o = Options3x3(4, 6);
    spoil(o);
    EXPECT_EQ(quern_create_conv2d(&o, unreadable.data(), nullptr, &conv), status);
  }
  const Options o = Options3x3(4, 6);
  EXPECT_EQ(quern_create_conv2d(nullptr, unreadable.data(), nullptr, &conv),
            quern_status_null_pointer);
  EXPECT_EQ(quern_create_conv2d(&o, nullptr, nullptr, &conv), quern_status_null_pointer);
  EXPECT_EQ(quern_create_conv2d(&o, unreadable.data(), nullptr, nullptr),
            quern_status_null_pointer);
  EXPECT_EQ(conv, nullptr);
}

TEST(Conv2d, RunRefusesBadArgumentsAndWritesNothing) {
  const Conv2d conv = Conv2dTester(Options3x3(2, 2, 0), 1, 4, 4).Create(kWinograd43);
  size_t size = 0;
  ASSERT_EQ(quern_get_conv2d_workspace_size(conv.get(), 1, 4, 4, 1, &size), quern_status_success);
  const GuardedBuffer<char> workspace(size);
  const std::vector<float> input(32);
  const GuardedBuffer<float> output(40);
  const auto run = [&](size_t batch, size_t side, const float* in, const float* residual,
                       size_t bytes, const quern_threads* threads = nullptr) {
    return quern_run_conv2d(conv.get(), batch, side, side, in, residual, output.data(),
                            workspace.data(), bytes, threads);
  };
  const quern_threads none = Threads(0);
  const quern_threads two = Threads(2);
  EXPECT_EQ(run(1, 0, input.data(), nullptr, size), quern_status_invalid_shape);
  EXPECT_EQ(run(1, 2, input.data(), nullptr, size), quern_status_input_too_small);
  EXPECT_EQ(run(1, 1 << 30, input.data(), nullptr, size), quern_status_size_overflow);
  EXPECT_EQ(run(SIZE_MAX, 4, input.data(), nullptr, size), quern_status_size_overflow);
  EXPECT_EQ(run(1, 4, nullptr, nullptr, size), quern_status_null_pointer);
  EXPECT_EQ(run(1, 4, output.data() + 7, nullptr, size), quern_status_buffers_overlap);
  EXPECT_EQ(run(1, 4, input.data(), output.data() + 1, size), quern_status_buffers_overlap);
  EXPECT_EQ(run(1, 4, input.data(), nullptr, size - 1), quern_status_workspace_too_small);
  EXPECT_EQ(run(1, 4, input.data(), nullptr, size, &two), quern_status_workspace_too_small);
  EXPECT_EQ(run(1, 4, input.data(), nullptr, size, &none), quern_status_invalid_threads);
  EXPECT_EQ(run(0, 4, nullptr, nullptr, 0), quern_status_success);
  EXPECT_TRUE(output.Untouched());
  EXPECT_TRUE(workspace.Untouched());
}

}  // namespace
}  // namespace quern::test

#include "quern/filter2d.h"

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <vector>

#include "test/references/convert.h"
#include "test/support/every-isa.h"
#include "test/support/guarded-buffer.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

using Operator = std::unique_ptr<quern_filter2d, decltype(&quern_delete_filter2d)>;

struct Problem {
  quern_filter2d_options options = quern_default_filter2d_options();
  size_t height = 1;
  size_t width = 1;
  std::vector<double> pixels;
  std::vector<float> mask;
  // If there are any, `mask` is the horizontal weights.
  std::vector<float> vertical;

  size_t Columns() const { return width * options.channels; }
};

// Folds a position back, one reflection at a time. −1 stands for zero.
int Fold(int position, int size, quern_border border) {
  while (position < 0 || position >= size) {
    if (border == quern_border_zero) {
      return -1;
    }
    if (border == quern_border_replicate || size == 1) {
      return position < 0 ? 0 : size - 1;
    }
    const int edge = border == quern_border_reflect ? 1 : 0;
    position = position < 0 ? -position - edge : 2 * (size - 1) + edge - position;
  }
  return position;
}

// Calls visit(pixel, weight) for each term of an output, column by column.
template <typename Visit>
void ForEachTerm(const Problem& p, size_t element, Visit visit) {
  const quern_filter2d_options& o = p.options;
  const int left = static_cast<int>(element % p.Columns() / o.channels - o.mask_width / 2);
  const int top = static_cast<int>(element / p.Columns() - o.mask_height / 2);
  for (size_t a = 0; a < o.mask_width; a++) {
    const int x = Fold(left + static_cast<int>(a), static_cast<int>(p.width), o.border);
    for (size_t b = 0; b < o.mask_height; b++) {
      const int y = Fold(top + static_cast<int>(b), static_cast<int>(p.height), o.border);
      visit(x < 0 || y < 0 ? 0 : p.pixels[(y * p.width + x) * o.channels + element % o.channels],
            p.vertical.empty() ? p.mask[b * o.mask_width + a] : double{p.vertical[b]} * p.mask[a]);
    }
  }
}

Operator Create(const Problem& p) {
  quern_filter2d* op = nullptr;
  EXPECT_EQ(p.vertical.empty() ? quern_create_filter2d(&p.options, p.mask.data(), &op)
                               : quern_create_separable_filter2d(&p.options, p.vertical.data(),
                                                                 p.mask.data(), &op),
            quern_status_success);
  return {op, quern_delete_filter2d};
}

std::vector<double> Filter(const Problem& p, size_t gap = 0, size_t thread_count = 1) {
  const Element element(p.options.type);
  const Guard guard = kBothGuards[p.height % 2];
  const auto index = [&](size_t i, size_t row_gap) {
    return static_cast<ptrdiff_t>(i + i / p.Columns() * row_gap);
  };
  const size_t count = p.pixels.size();
  const GuardedBuffer<uint8_t> input((index(count - 1, 2 * gap) + 1) * element.Size(), guard);
  const GuardedBuffer<uint8_t> output((index(count - 1, gap) + 1) * element.Size(), guard);
  for (size_t i = 0; i < count; i++) {
    element.Store(input.data(), index(i, 2 * gap), p.pixels[i]);
  }
  const Operator op = Create(p);
  size_t size = 0;
  EXPECT_EQ(quern_get_filter2d_workspace_size(op.get(), p.height, p.width, thread_count, &size),
            quern_status_success);
  const GuardedBuffer<char> workspace(size);
  const quern_threads threads = Threads(thread_count);
  const size_t stride = p.Columns() + gap;
  EXPECT_EQ(quern_run_filter2d(op.get(), p.height, p.width, input.data(), stride + gap,
                               output.data(), stride, workspace.data(), size, &threads),
            quern_status_success);
  for (size_t y = 1; y < p.height; y++) {
    EXPECT_TRUE(output.Untouched((y * stride - gap) * element.Size(), y * stride * element.Size()));
  }
  std::vector<double> result(count);
  for (size_t i = 0; i < count; i++) {
    result[i] = element.Load(output.data(), index(i, gap));
  }
  return result;
}

void Check(const Problem& p, const std::vector<double>& result) {
  const quern_filter2d_options& o = p.options;
  SCOPED_TRACE(testing::Message() << p.height << " x " << p.width << " x " << o.channels
                                  << ", mask " << o.mask_height << " x " << o.mask_width
                                  << ", type " << o.type << ", border " << o.border << ", "
                                  << p.vertical.size());
  const Element element(o.type);
  for (size_t i = 0; i < result.size(); i++) {
    if (o.type == quern_type_u32) {
      float sum = 0;
      ForEachTerm(p, i, [&](double pixel, double weight) {
        sum += static_cast<float>(pixel) * static_cast<float>(weight);
      });
      ASSERT_EQ(result[i], element.Cast(sum + 0.5f, false)) << "at " << i;
      continue;
    }
    double sum = 0;
    double magnitude = 0;
    ForEachTerm(p, i, [&](double pixel, double weight) {
      sum += pixel * weight;
      magnitude += std::abs(pixel * weight);
    });
    if (!std::isfinite(sum)) {
      ASSERT_TRUE(std::isnan(sum) ? std::isnan(result[i]) : result[i] == sum) << "at " << i;
      continue;
    }
    const size_t terms = o.mask_height * o.mask_width;
    const size_t counted = o.type == quern_type_f32 ? std::min<size_t>(terms, 240) : terms;
    const double slack = static_cast<double>(counted + 2) * 0x1p-24 * magnitude +
                         (o.type == quern_type_u8 ? 0.125 : 0);
    ASSERT_GE(result[i], element.Cast(sum - slack)) << "at " << i;
    ASSERT_LE(result[i], element.Cast(sum + slack)) << "at " << i;
  }
}

Problem RandomProblem(Random& random, size_t height, size_t width, size_t longest_side) {
  Problem p;
  quern_filter2d_options& o = p.options;
  o.type =
      random.Pick({quern_type_u8, quern_type_u8, quern_type_u16, quern_type_u32, quern_type_f32});
  o.border = static_cast<quern_border>(random.Between(0, 3));
  o.channels = random.Between(1, 4);
  o.mask_height = random.Between(1, longest_side);
  o.mask_width = random.Between(1, longest_side);
  p.height = height;
  p.width = width;
  // 24-bit values show the order of a u32 sum.
  const int shift = o.type == quern_type_u8    ? 24
                    : o.type == quern_type_u16 ? 16
                                               : random.Pick({0, 8});
  for (size_t i = 0; i < height * p.Columns(); i++) {
    p.pixels.push_back(o.type == quern_type_f32 ? double{random.Float()} : random.Bits() >> shift);
  }
  // Large weights saturate, and do not fit the u8 kernel's integers.
  const auto weights = [&](size_t count) {
    const float mean = random.Pick({1.0f, 1.0f, 4.0f}) / static_cast<float>(count);
    return random.Floats(count, -mean, 3 * mean);
  };
  const bool separable = o.type != quern_type_u32 && random.Coin();
  p.mask = weights(separable ? o.mask_width : o.mask_height * o.mask_width);
  p.vertical = separable ? weights(o.mask_height) : std::vector<float>();
  return p;
}

Problem Square(quern_type type, size_t side, std::vector<float> mask, size_t mask_width) {
  Problem p;
  p.options.type = type;
  p.options.mask_width = mask_width;
  p.options.mask_height = mask.size() / mask_width;
  p.mask = std::move(mask);
  p.height = p.width = side;
  p.pixels.resize(side * side);
  return p;
}

QUERN_EVERY_ISA_SUITE(Filter2d);
QUERN_EVERY_ISA_SUITE(Filter2dLarge);

TEST_P(Filter2d, PlusSignAveragesFiveTaps) {
  Problem p = Square(quern_type_u32, 128, {0, 0.2f, 0, 0.2f, 0.2f, 0.2f, 0, 0.2f, 0}, 3);
  Random random;
  for (double& pixel : p.pixels) {
    pixel = static_cast<double>(random.Between(0, 127));
  }
  const std::vector<double> result = Filter(p);
  for (size_t i = 0; i < result.size(); i++) {
    int sum = 0;
    ForEachTerm(p, i, [&](double pixel, double w) { sum += w != 0 ? static_cast<int>(pixel) : 0; });
    ASSERT_EQ(static_cast<int>(result[i]), (sum + 2) / 5);
  }
}

// Every term of a box over a flat image rounds the same way.
void CheckFlatImage(quern_type type, double pixel, size_t mask_height, size_t mask_width,
                    bool separable) {
  const auto box = [](size_t count) {
    return std::vector<float>(count, 1 / static_cast<float>(count));
  };
  Problem p = Square(type, 4, box(separable ? mask_width : mask_height * mask_width), mask_width);
  p.options.mask_height = mask_height;
  p.options.border = quern_border_replicate;
  p.vertical = separable ? box(mask_height) : std::vector<float>();
  p.pixels.assign(p.pixels.size(), pixel);
  for (const double result : Filter(p)) {
    ASSERT_NEAR(result, pixel, type == quern_type_f32 ? 240 * 0x1p-24 * pixel : 0)
        << "type " << type << ", mask " << mask_height << " x " << mask_width << ", " << separable;
  }
}

TEST_P(Filter2d, LongSumDoesNotDrift) { CheckFlatImage(quern_type_u16, 65000, 63, 63, false); }

TEST_P(Filter2dLarge, NoLongSumDrifts) {
  for (const quern_type type : {quern_type_u16, quern_type_f32}) {
    for (const double pixel : {65000, 43211}) {
      for (const size_t side : {15, 17, 31, 63, 301}) {
        CheckFlatImage(type, pixel, side, side, false);
        CheckFlatImage(type, pixel, side, side, true);
      }
      for (const bool separable : {false, true}) {
        CheckFlatImage(type, pixel, 1, 16001, separable);
        CheckFlatImage(type, pixel, 16001, 1, separable);
      }
    }
  }
  CheckFlatImage(quern_type_u8, 250, 1001, 1001, false);
}

TEST_P(Filter2dLarge, LongMasksMatchTheReference) {
  Random random;
  for (int i = 0; i < 12; i++) {
    const Problem p = RandomProblem(random, 7, 19, i % 2 == 0 ? 40 : 130);
    Check(p, Filter(p, 1, 2));
  }
}

// A random problem of the type, whose whole mask is large enough for the FFT.
Problem LargeMask(Random& random, quern_type type, size_t side, size_t height, size_t width) {
  Problem p;
  do {
    p = RandomProblem(random, 1, 1, 1);
  } while (p.options.type != type || !p.vertical.empty());
  p.options.mask_height = side + random.Between(0, 3);
  p.options.mask_width = side + random.Between(0, 3);
  const size_t terms = p.options.mask_height * p.options.mask_width;
  const float mean = 1 / static_cast<float>(terms);
  p.mask = random.Floats(terms, -mean, 3 * mean);
  p.height = height;
  p.width = width / p.options.channels;
  p.pixels.resize(height * p.Columns());
  for (double& pixel : p.pixels) {
    pixel = type == quern_type_f32 ? double{random.Float()}
                                   : random.Bits() >> (type == quern_type_u8 ? 24 : 16);
  }
  return p;
}

TEST_P(Filter2dLarge, TilesMatchTheReference) {
  Random random;
  for (const quern_type type : {quern_type_u8, quern_type_u16, quern_type_f32}) {
    const Problem p = LargeMask(random, type, type == quern_type_f32 ? 24 : 15, 53, 290);
    const std::vector<double> result = Filter(p, 1);
    Check(p, result);
    EXPECT_TRUE(Filter(p, 0, 3) == result);
  }
}

// The FFT alone would spread each of these over a whole tile.
TEST_P(Filter2dLarge, TilesKeepTheBoundOfDirectSums) {
  Random random;
  for (const double spike : {1e6, 1e30, double{INFINITY}, double{NAN}}) {
    Problem p = LargeMask(random, quern_type_f32, 25, 60, 100);
    std::fill_n(p.pixels.begin(), 20 * p.Columns(), 0);
    p.pixels[p.pixels.size() - 30] = static_cast<float>(spike);
    Check(p, Filter(p));
  }
}

// Both the FFT and the folded passes round on the way, but weights with few bits lose nothing.
TEST_P(Filter2d, ShortWeightsGiveExactTies) {
  Random random;
  Problem box = Square(quern_type_u8, 48, std::vector<float>(256, 1.0f / 256), 16);
  Problem bell = Square(quern_type_u8, 130, {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f}, 5);
  bell.height = 6;
  bell.pixels.resize(bell.height * bell.width);
  bell.vertical = bell.mask;
  bell.options.mask_height = 5;
  for (Problem& p : {std::ref(box), std::ref(bell)}) {
    for (double& pixel : p.pixels) {
      pixel = static_cast<double>(random.Between(0, 15) * 16);
    }
    const std::vector<double> result = Filter(p);
    for (size_t i = 0; i < result.size(); i += 3) {
      double sum = 0;
      ForEachTerm(p, i, [&](double pixel, double weight) { sum += pixel * weight; });
      ASSERT_EQ(result[i], std::nearbyint(sum)) << "at " << i;
    }
  }
}

void CheckSymmetricMasks(int count, size_t widest, size_t longest_side) {
  Random random(widest);
  for (int i = 0; i < count && !testing::Test::HasFailure();) {
    Problem p =
        RandomProblem(random, random.Between(1, 5), random.Between(16, widest), longest_side);
    if (p.options.type == (i % 3 == 2 ? quern_type_f32 : quern_type_u8) && !p.vertical.empty()) {
      for (std::vector<float>* mask : {&p.mask, &p.vertical}) {
        std::copy_n(mask->begin(), mask->size() / 2, mask->rbegin());
      }
      Check(p, Filter(p, random.Between(0, 3)));
      i++;
    }
  }
}

TEST_P(Filter2d, SymmetricMasks) { CheckSymmetricMasks(15, 90, 7); }
TEST_P(Filter2dLarge, SymmetricMasks) { CheckSymmetricMasks(38, 160, 30); }
TEST_P(Filter2dLarge, SymmetricMasksInManyStrips) { CheckSymmetricMasks(9, 3000, 7); }

TEST_P(Filter2d, LongSumKeepsAnInfinity) {
  Problem p = Square(quern_type_f32, 1, std::vector<float>(301, 1), 301);
  p.pixels = {INFINITY};
  EXPECT_EQ(Filter(p), p.pixels);
}

TEST_P(Filter2d, BordersAndAnchorAreAsDocumented) {
  const std::vector<std::vector<double>> shifted = {
      {0, 0, 0, 1}, {1, 1, 1, 1}, {3, 2, 1, 1}, {4, 3, 2, 1}};
  for (size_t border = 0; border < 4; border++) {
    Problem p = Square(quern_type_u8, 1, {1, 0, 0, 0, 0, 0}, 6);
    p.options.border = static_cast<quern_border>(border);
    p.width = 4;
    p.pixels = {1, 2, 3, 4};
    EXPECT_EQ(Filter(p), shifted[border]);
  }
}

TEST_P(Filter2d, IntegersRoundTiesAndSaturate) {
  for (const quern_type type : {quern_type_u8, quern_type_u16, quern_type_u32}) {
    const double top = Element(type).Cast(INFINITY);
    const std::vector<double> halves = {type == quern_type_u32 ? 1.0 : 0.0, 2, 4, 6};
    const std::vector<std::pair<float, std::vector<double>>> cases = {
        {0.5f, halves},
        {1e10f, {top, top, top, top}},
        {INFINITY, {top, top, top, top}},
        {-30000.0f, {0, 0, 0, 0}},
        {NAN, {0, 0, 0, 0}}};
    for (const auto& [weight, expected] : cases) {
      Problem p = Square(type, 2, {weight}, 1);
      p.pixels = {1, 3, 7, 11};
      EXPECT_EQ(Filter(p), expected) << type << ", " << weight;
    }
  }
}

TEST_P(Filter2d, U8KeepsSmallWeightsBesideLargeOnes) {
  Problem p = Square(quern_type_u8, 3, {1000, -1000, 0.01f}, 3);
  p.options.border = quern_border_replicate;
  p.pixels.assign(9, 200);
  EXPECT_EQ(Filter(p), std::vector<double>(9, 2));
}

TEST_P(Filter2d, RandomProblems) {
  Random random;
  for (int i = 0; i < 60 && !HasFailure(); i++) {
    const size_t width = random.Between(1, random.Pick<size_t>({3, 20, 90}));
    const Problem p = RandomProblem(random, random.Between(1, 7), width, width < 4 ? 12 : 5);
    Check(p, Filter(p, random.Between(0, 3)));
  }
}

TEST_P(Filter2dLarge, RandomProblems) {
  Random random(2);
  for (int i = 0; i < 70 && !HasFailure(); i++) {
    const Problem p = RandomProblem(random, random.Between(1, 16), random.Between(1, 260), 9);
    Check(p, Filter(p, random.Between(0, 3)));
  }
}

TEST_P(Filter2dLarge, MasksWiderThanATileAndImagesOfManyStrips) {
  Random random;
  for (int i = 0; i < 12 && !HasFailure(); i++) {
    const bool wide_mask = i % 2 == 0;
    Problem p = RandomProblem(random, 2, random.Between(1, wide_mask ? 400 : 20000), 3);
    if (wide_mask) {
      p.options.mask_width = random.Between(60, 300);
      p.mask = random.Floats(p.options.mask_width * p.options.mask_height, 0, 0.005f);
    }
    Check(p, Filter(p, 1));
  }
}

TEST_P(Filter2dLarge, ThreadsChangeNoBit) {
  Random random;
  for (int i = 0; i < 6; i++) {
    const Problem p = RandomProblem(random, random.Between(200, 400), random.Between(100, 200), 9);
    ASSERT_TRUE(Filter(p, 0, random.Between(2, 5)) == Filter(p));
  }
}

TEST(Filter2dRefusal, Options) {
  quern_filter2d* op = nullptr;
  const std::vector<float> mask(9);
  const auto status = [&](auto change) {
    quern_filter2d_options options = quern_default_filter2d_options();
    change(options);
    return quern_create_filter2d(&options, mask.data(), &op);
  };
  EXPECT_EQ(status([](auto& o) { o.struct_size++; }), quern_status_invalid_struct_size);
  EXPECT_EQ(status([](auto& o) { o.type = quern_type_f16; }), quern_status_invalid_type);
  EXPECT_EQ(status([](auto& o) { std::memset(&o.border, 7, 1); }), quern_status_invalid_enum);
  EXPECT_EQ(status([](auto& o) { o.channels = 0; }), quern_status_invalid_channels);
  EXPECT_EQ(status([](auto& o) { o.channels = SIZE_MAX / 2; }), quern_status_invalid_channels);
  EXPECT_EQ(status([](auto& o) { o.mask_width = 0; }), quern_status_invalid_kernel_size);
  EXPECT_EQ(status([](auto& o) { o.mask_width = QUERN_MAX_MASK_SIDE + 1; }),
            quern_status_size_overflow);
  quern_filter2d_options options = quern_default_filter2d_options();
  EXPECT_EQ(quern_create_filter2d(&options, nullptr, &op), quern_status_null_pointer);
  EXPECT_EQ(quern_create_separable_filter2d(&options, nullptr, mask.data(), &op),
            quern_status_null_pointer);
  options.type = quern_type_u32;
  EXPECT_EQ(quern_create_separable_filter2d(&options, mask.data(), mask.data(), &op),
            quern_status_invalid_type);
  EXPECT_EQ(op, nullptr);
}

TEST(Filter2dRefusal, Buffers) {
  const Operator op = Create(Square(quern_type_u8, 4, {0.5f}, 1));
  size_t size = 0;
  EXPECT_EQ(quern_get_filter2d_workspace_size(op.get(), SIZE_MAX / 2, 4, 1, &size),
            quern_status_size_overflow);
  EXPECT_EQ(quern_get_filter2d_workspace_size(op.get(), 4, 4, 0, &size),
            quern_status_invalid_threads);
  ASSERT_EQ(quern_get_filter2d_workspace_size(op.get(), 4, 4, 1, &size), quern_status_success);
  const GuardedBuffer<uint8_t> workspace(size);
  const GuardedBuffer<uint8_t> image(32);
  const auto status = [&](size_t height, uint8_t* output, size_t stride, size_t room) {
    return quern_run_filter2d(op.get(), height, 4, image.data(), 4, output, stride,
                              workspace.data(), room, nullptr);
  };
  EXPECT_EQ(status(4, &image[16], 4, size - 1), quern_status_workspace_too_small);
  EXPECT_EQ(status(4, &image[16], 3, size), quern_status_invalid_stride);
  EXPECT_EQ(status(4, &image[16], SIZE_MAX, size), quern_status_size_overflow);
  EXPECT_EQ(status(4, &image[15], 4, size), quern_status_buffers_overlap);
  EXPECT_EQ(status(4, workspace.data(), 4, size), quern_status_buffers_overlap);
  EXPECT_EQ(status(4, nullptr, 4, size), quern_status_null_pointer);
  EXPECT_EQ(status(0, nullptr, 4, size), quern_status_success);
  EXPECT_TRUE(image.Untouched());
}

}  // namespace
}  // namespace quern::test

#include "quern/convert.h"

#include <gtest/gtest.h>

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "test/references/convert.h"
#include "test/support/every-isa.h"
#include "test/support/guarded-buffer.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

using Shape = std::array<size_t, 3>;
using Operator = std::unique_ptr<quern_convert, decltype(&quern_delete_convert)>;

struct Scalings {
  std::vector<float> scales;
  std::vector<float> offsets;
  std::vector<quern_rounding> roundings;
};

Operator Create(size_t channels, size_t output_count = 1, const Scalings& scalings = {}) {
  quern_convert_options options = quern_default_convert_options();
  options.channels = channels;
  options.output_count = output_count;
  if (!scalings.scales.empty()) {
    options.scales = scalings.scales.data();
    options.offsets = scalings.offsets.data();
    options.roundings = scalings.roundings.data();
  }
  quern_convert* op = nullptr;
  EXPECT_EQ(quern_create_convert(&options, &op), quern_status_success);
  return {op, quern_delete_convert};
}

quern_status Apply(const Operator& op, size_t height, size_t width, const quern_view& input,
                   const std::vector<quern_view>& outputs, size_t thread_count = 1) {
  size_t size = 0;
  EXPECT_EQ(quern_get_convert_workspace_size(op.get(), height, width, thread_count, &size),
            quern_status_success);
  const GuardedBuffer<char> workspace(size);
  const quern_threads threads = Threads(thread_count);
  return quern_run_convert(op.get(), height, width, &input, outputs.data(), workspace.data(), size,
                           thread_count > 1 ? &threads : nullptr);
}

// Where a shape's elements lie in a buffer.
struct Layout {
  std::array<ptrdiff_t, 3> strides{};
  ptrdiff_t origin = 0;
  size_t span = 1;

  // Interleaved, planar, transposed or with channels between rows and columns. Some axes are
  // cropped or flipped.
  Layout(Random& random, const Shape& shape) {
    size_t stride = 1;
    const bool dense = random.Coin();
    for (const size_t axis : random.Pick<Shape>(
             {{2, 1, 0}, {2, 1, 0}, {2, 1, 0}, {1, 0, 2}, {1, 0, 2}, {2, 0, 1}, {1, 2, 0}})) {
      const bool flipped = !dense && random.Between(0, 2) == 0;
      strides[axis] = static_cast<ptrdiff_t>(stride) * (flipped ? -1 : 1);
      origin += static_cast<ptrdiff_t>(flipped ? stride * (shape[axis] - 1) : 0);
      span += stride * (shape[axis] - 1);
      stride = stride * shape[axis] + (dense ? 0 : random.Between(0, 1));
    }
  }

  ptrdiff_t Index(const Shape& shape, size_t element) const {
    return origin + static_cast<ptrdiff_t>(element / shape[2] / shape[1]) * strides[0] +
           static_cast<ptrdiff_t>(element / shape[2] % shape[1]) * strides[1] +
           static_cast<ptrdiff_t>(element % shape[2]) * strides[2];
  }

  quern_view View(quern_type type, uint8_t* buffer) const {
    return {type, buffer + origin * static_cast<ptrdiff_t>(Element(type).Size()), strides[0],
            strides[1], strides[2]};
  }
};

void CheckRandomViews(Random& random, const Shape& shape, size_t thread_count) {
  const auto any_type = [&] {
    return random.Pick({quern_type_u8, quern_type_f32, kAllTypes[random.Between(0, 8)]});
  };
  const size_t channels = shape[2];
  const size_t output_count = random.Pick<size_t>({1, 1, 3});
  const Guard guard = kBothGuards[random.Between(0, 1)];
  const quern_type type = any_type();
  const Layout layout(random, shape);
  const GuardedBuffer<uint8_t> input(Element(type).RandomBytes(random, layout.span), guard);

  Scalings scalings = {random.Floats(output_count * channels, -2, 2),
                       random.Floats(output_count * channels, -50, 50),
                       {}};
  if (random.Coin()) {
    std::fill_n(scalings.scales.begin(), channels, 0.5f);
    std::fill_n(scalings.offsets.begin(), random.Coin() ? channels : 1, 1.0f);
  }
  std::vector<Layout> layouts;
  std::deque<GuardedBuffer<uint8_t>> buffers;
  std::vector<quern_view> views;
  for (size_t i = 0; i < output_count; i++) {
    const quern_type output_type = any_type();
    layouts.emplace_back(random, shape);
    buffers.emplace_back(layouts[i].span * Element(output_type).Size(), guard);
    views.push_back(layouts[i].View(output_type, buffers[i].data()));
    scalings.roundings.push_back(
        random.Pick({quern_rounding_nearest_even, quern_rounding_truncate}));
  }
  ASSERT_EQ(Apply(Create(channels, output_count, scalings), shape[0], shape[1],
                  layout.View(type, input.data()), views, thread_count),
            quern_status_success);

  for (size_t i = 0; i < output_count; i++) {
    std::vector<uint8_t> expected(buffers[i].size(), 0xFF);
    for (size_t element = 0; element < shape[0] * shape[1] * channels; element++) {
      const size_t entry = i * channels + element % channels;
      const double y =
          ReferenceConvert(Element(type).Load(input.data(), layout.Index(shape, element)),
                           scalings.scales[entry], scalings.offsets[entry], views[i].type,
                           scalings.roundings[i] == quern_rounding_nearest_even);
      Element(views[i].type).Store(expected.data(), layouts[i].Index(shape, element), y);
    }
    ASSERT_TRUE(buffers[i].ToVector() == expected)
        << testing::PrintToString(shape) << " from type " << type << " with strides "
        << testing::PrintToString(layout.strides) << " to " << views[i].type << " with "
        << testing::PrintToString(layouts[i].strides);
  }
}

QUERN_EVERY_ISA_SUITE(Convert);
QUERN_EVERY_ISA_SUITE(ConvertLarge);

TEST_P(Convert, OneCallGivesEveryOutput) {
  constexpr size_t kSide = 32;
  constexpr size_t kCount = kSide * kSide * 3;
  std::vector<uint8_t> image(kCount);
  for (size_t i = 0; i < kCount; i++) {
    image[i] = static_cast<uint8_t>(i % kSide + i / kSide % kSide + i / kSide / kSide);
  }
  const std::vector<quern_type> types = {quern_type_u8,  quern_type_u8,  quern_type_f32,
                                         quern_type_i32, quern_type_f16, quern_type_bf16,
                                         quern_type_f32, quern_type_i32, quern_type_i32};
  const std::vector<float> offsets = {35, 2, 0, 0, 0, 0, 0, 1, 4};
  std::vector<float> storage(types.size() * kCount);
  std::vector<quern_view> views;
  Scalings scalings;
  for (size_t i = 0; i < types.size(); i++) {
    views.push_back(quern_planar_view(types[i], &storage[i * kCount], kSide, kSide));
    scalings.scales.insert(scalings.scales.end(), 3, i == 0 ? 1.234f : 1.0f);
    scalings.offsets.insert(scalings.offsets.end(), 3, offsets[i]);
    scalings.roundings.push_back(quern_rounding_truncate);
  }
  // The pair is one array of structs.
  views[6] = {quern_type_f32, &storage[6 * kCount], 2 * kSide, 2, 2 * kSide * kSide};
  views[7] = {quern_type_i32, &storage[6 * kCount + 1], 2 * kSide, 2, 2 * kSide * kSide};
  ASSERT_EQ(Apply(Create(3, types.size(), scalings), kSide, kSide,
                  quern_planar_view(quern_type_u8, image.data(), kSide, kSide), views),
            quern_status_success);
  for (size_t i = 0; i < types.size(); i++) {
    for (size_t j = 0; j < kCount; j++) {
      const auto v = static_cast<float>(image[j]);
      ASSERT_EQ(
          Element(types[i]).Load(views[i].data, static_cast<ptrdiff_t>(j) * views[i].column_stride),
          i == 0 ? std::trunc(v * 1.234f + 35) : v + offsets[i]);
    }
  }
}

TEST_P(Convert, InfinitiesAndNanSaturateInTheBodyAndTheTail) {
  const std::array<float, 4> values = {INFINITY, -INFINITY, NAN, 0x1p31f};
  const std::array<uint8_t, 4> results = {255, 0, 0, 255};
  for (const quern_rounding rounding : {quern_rounding_nearest_even, quern_rounding_truncate}) {
    for (size_t count = 128; count < 136; count++) {
      std::vector<float> input(count);
      std::vector<uint8_t> expected(count);
      for (size_t i = 0; i < count; i++) {
        input[i] = values[(i + count) % 4];
        expected[i] = results[(i + count) % 4];
      }
      const GuardedBuffer<uint8_t> output(count);
      ASSERT_EQ(Apply(Create(1, 1, {{1}, {0}, {rounding}}), 1, count,
                      quern_interleaved_view(quern_type_f32, input.data(), count, 1),
                      {quern_interleaved_view(quern_type_u8, output.data(), count, 1)}),
                quern_status_success);
      ASSERT_EQ(output.ToVector(), expected);
    }
  }
}

TEST_P(Convert, RandomViews) {
  Random random;
  for (int i = 0; i < 120 && !HasFailure(); i++) {
    const size_t channels = random.Pick<size_t>({1, 2, 3, 3, 3, 4, 5, 21});
    const size_t width = random.Between(1, random.Pick<size_t>({2, 300 / channels}));
    CheckRandomViews(random, {random.Between(1, 3), width, channels}, 1);
  }
}

// One channel may be transposed, and then an axis stands in for the channels.
TEST_P(Convert, RandomViewsOfOneChannel) {
  Random random;
  for (int i = 0; i < 30 && !HasFailure(); i++) {
    CheckRandomViews(random, {random.Between(2, 20), random.Between(2, 20), 1}, 1);
  }
}

TEST_P(ConvertLarge, RandomViewsOfManyBlocksOnThreads) {
  Random random;
  for (int i = 0; i < 40 && !HasFailure(); i++) {
    const size_t channels = random.Pick<size_t>({1, 3, 3, 4, 7, 67, 2500});
    const size_t width = random.Between(1, 9000 / channels);
    CheckRandomViews(random, {random.Between(1, 20), width, channels}, random.Between(1, 4));
  }
}

TEST_P(Convert, BroadcastsAndWorksInPlace) {
  const std::vector<int16_t> colour = {1, -2, 3};
  std::vector<int32_t> image(size_t{70} * 3);
  const quern_view integers = quern_interleaved_view(quern_type_i32, image.data(), 35, 3);
  const quern_view floats = quern_interleaved_view(quern_type_f32, image.data(), 35, 3);
  const Operator twice = Create(3, 1, {{2, 2, 2}, {0, 0, 0}, {quern_rounding_truncate}});
  const quern_view constant = {quern_type_i16, const_cast<int16_t*>(colour.data()), 0, 0, 1};
  ASSERT_EQ(Apply(twice, 2, 35, constant, {integers}), quern_status_success);
  ASSERT_EQ(Apply(twice, 2, 35, integers, {floats}), quern_status_success);
  ASSERT_EQ(Apply(twice, 2, 35, floats, {integers}), quern_status_success);
  for (size_t i = 0; i < image.size(); i++) {
    ASSERT_EQ(image[i], 8 * colour[i % 3]);
  }
}

TEST(ConvertRefusal, Options) {
  quern_convert* op = nullptr;
  const auto status = [&](auto change) {
    quern_convert_options options = quern_default_convert_options();
    change(options);
    return quern_create_convert(&options, &op);
  };
  quern_rounding unknown{};
  std::memset(&unknown, 7, sizeof unknown);
  EXPECT_EQ(status([](auto& o) { o.struct_size = 0; }), quern_status_invalid_struct_size);
  EXPECT_EQ(status([](auto& o) { o.channels = 0; }), quern_status_invalid_channels);
  EXPECT_EQ(status([](auto& o) { o.channels = SIZE_MAX / 2; }), quern_status_size_overflow);
  EXPECT_EQ(status([](auto& o) { o.output_count = 0; }), quern_status_invalid_parameter);
  EXPECT_EQ(status([](auto& o) { o.output_count = 65; }), quern_status_invalid_parameter);
  EXPECT_EQ(status([&](auto& o) { o.roundings = &unknown; }), quern_status_invalid_enum);
  EXPECT_EQ(quern_create_convert(nullptr, &op), quern_status_null_pointer);
  EXPECT_EQ(op, nullptr);
}

TEST(ConvertRefusal, Views) {
  const GuardedBuffer<uint8_t> buffer(64);
  const auto at = [&](size_t offset, ptrdiff_t row_stride = 8, ptrdiff_t column_stride = 1) {
    return quern_view{quern_type_u8, &buffer[offset], row_stride, column_stride, 1};
  };
  const Operator op = Create(1);
  EXPECT_EQ(Apply(op, 4, 4, at(0), {at(3)}), quern_status_buffers_overlap);
  EXPECT_EQ(Apply(op, 4, 4, at(0), {at(5)}), quern_status_buffers_overlap);
  EXPECT_EQ(Apply(op, 4, 4, at(0), {at(24, -8)}), quern_status_buffers_overlap);
  EXPECT_EQ(Apply(Create(1, 2), 4, 4, at(0), {at(32), at(32)}), quern_status_buffers_overlap);
  EXPECT_EQ(Apply(Create(1, 2), 4, 4, at(0), {at(0), at(32)}), quern_status_buffers_overlap);
  EXPECT_EQ(Apply(op, 4, 4, at(0), {at(32, 3)}), quern_status_invalid_stride);
  EXPECT_EQ(Apply(op, 4, 4, at(0), {at(32, 8, 0)}), quern_status_invalid_stride);
  EXPECT_EQ(Apply(op, 4, 4, at(0, PTRDIFF_MIN), {at(32)}), quern_status_size_overflow);
  EXPECT_EQ(Apply(op, 4, 4, at(0), {{quern_type{}, &buffer[32], 8, 1, 1}}),
            quern_status_invalid_type);
  EXPECT_EQ(Apply(op, 4, 4, at(0), {{quern_type(quern_type_f32 + 1), &buffer[32], 8, 1, 1}}),
            quern_status_invalid_type);
  EXPECT_EQ(Apply(op, 4, 4, at(0), {{quern_type_u8, nullptr, 8, 1, 1}}), quern_status_null_pointer);

  size_t size = 0;
  EXPECT_EQ(quern_get_convert_workspace_size(op.get(), SIZE_MAX / 2, 3, 1, &size),
            quern_status_size_overflow);
  const quern_view input = at(0);
  const quern_view output = at(32);
  EXPECT_EQ(quern_run_convert(op.get(), 4, 4, &input, &output, nullptr, 0, nullptr),
            quern_status_workspace_too_small);
  EXPECT_EQ(quern_run_convert(op.get(), 4, 4, &input, &output, buffer.data(), 1 << 20, nullptr),
            quern_status_buffers_overlap);
  EXPECT_EQ(Apply(op, 0, 4, at(0), {at(32)}), quern_status_success);
  EXPECT_TRUE(buffer.Untouched());
  EXPECT_EQ(Apply(op, 4, 4, at(0), {at(4)}), quern_status_success) << "crops side by side";
}

}  // namespace
}  // namespace quern::test

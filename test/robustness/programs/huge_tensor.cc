// Tensors of more than 2^31 elements. It needs 9 GB of memory, so it is run by hand.
#include <gtest/gtest.h>
#include <quern.h>

#include <vector>

namespace quern::test {
namespace {

constexpr size_t kSide = 46'500;
constexpr size_t kCount = kSide * kSide;
static_assert(kCount > size_t{1} << 31);

// A prime period, so that an index that has lost a high bit reads another value.
uint8_t Pattern(size_t index) { return static_cast<uint8_t>(index % 251); }

template <typename T>
std::vector<T> Patterned() {
  std::vector<T> values(kCount);
  for (size_t i = 0; i < kCount; i++) {
    values[i] = Pattern(i);
  }
  return values;
}

template <typename T, typename Expected>
size_t Mismatches(const std::vector<T>& values, Expected expected) {
  size_t count = 0;
  for (size_t i = 0; i < values.size(); i++) {
    count += values[i] != expected(i);
  }
  return count;
}

TEST(HugeTensor, convert_takes_one_long_row) {
  const std::vector<uint8_t> input = Patterned<uint8_t>();
  std::vector<int8_t> output(kCount);
  const float offset = -128;
  quern_convert_options options = quern_default_convert_options();
  options.offsets = &offset;
  quern_convert* op = nullptr;
  size_t size = 0;
  ASSERT_EQ(quern_create_convert(&options, &op), quern_status_success);
  ASSERT_EQ(quern_get_convert_workspace_size(op, 1, kCount, 1, &size), quern_status_success);
  std::vector<uint8_t> workspace(size);
  const quern_view from = quern_interleaved_view(quern_type_u8, input.data(), kCount, 1);
  const quern_view to = quern_interleaved_view(quern_type_i8, output.data(), kCount, 1);
  EXPECT_EQ(quern_run_convert(op, 1, kCount, &from, &to, workspace.data(), size, nullptr),
            quern_status_success);
  quern_delete_convert(op);
  EXPECT_EQ(Mismatches(output, [](size_t i) { return Pattern(i) - 128; }), 0);
}

TEST(HugeTensor, filter2d_shifts_an_image_up) {
  const std::vector<uint8_t> input = Patterned<uint8_t>();
  std::vector<uint8_t> output(kCount, 255);
  const float mask[9] = {0, 0, 0, 0, 0, 0, 0, 1, 0};
  const quern_filter2d_options options = quern_default_filter2d_options();
  quern_filter2d* op = nullptr;
  size_t size = 0;
  ASSERT_EQ(quern_create_filter2d(&options, mask, &op), quern_status_success);
  ASSERT_EQ(quern_get_filter2d_workspace_size(op, kSide, kSide, 1, &size), quern_status_success);
  std::vector<uint8_t> workspace(size);
  EXPECT_EQ(quern_run_filter2d(op, kSide, kSide, input.data(), kSide, output.data(), kSide,
                               workspace.data(), size, nullptr),
            quern_status_success);
  quern_delete_filter2d(op);
  const auto below = [](size_t i) { return i + kSide < kCount ? Pattern(i + kSide) : 0; };
  EXPECT_EQ(Mismatches(output, below), 0);
}

TEST(HugeTensor, conv2d_sums_windows_all_over_an_image) {
  constexpr size_t kStride = 31;
  constexpr size_t kOutputSide = kSide / kStride;
  const std::vector<float> input = Patterned<float>();
  std::vector<float> output(kOutputSide * kOutputSide, -1);
  const float weights[2] = {1, 256};
  quern_conv2d_options options = quern_default_conv2d_options();
  options.input_channels = options.output_channels = 1;
  options.kernel_height = 2;
  options.stride_height = options.stride_width = kStride;
  quern_conv2d* op = nullptr;
  ASSERT_EQ(quern_create_conv2d(&options, weights, nullptr, &op), quern_status_success);
  EXPECT_EQ(quern_run_conv2d(op, 1, kSide, kSide, input.data(), nullptr, output.data(), nullptr, 0,
                             nullptr),
            quern_status_success);
  quern_delete_conv2d(op);
  const auto window = [](size_t i) {
    const size_t corner = (i / kOutputSide * kSide + i % kOutputSide) * kStride;
    return static_cast<float>(Pattern(corner) + 256 * Pattern(corner + kSide));
  };
  EXPECT_EQ(Mismatches(output, window), 0);
}

}  // namespace
}  // namespace quern::test

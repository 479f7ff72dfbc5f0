#include "quern/basis-stft.h"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <type_traits>
#include <vector>

#include "test/support/every-isa.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

using Floats = std::vector<float>;
using Operator = std::unique_ptr<quern_basis_stft, decltype(&quern_delete_basis_stft)>;

struct Shape {
  size_t batch, channels, length, window, stride, bins;

  size_t Frames() const { return (length - window) / stride + 1; }
  size_t InputCount() const { return batch * channels * length; }
  size_t BasisCount() const { return 2 * bins * channels * window; }
  quern_basis_stft_options Options(quern_type type = quern_type_f32) const {
    quern_basis_stft_options options = quern_default_basis_stft_options();
    options.type = type;
    options.bins = bins;
    options.channels = channels;
    options.window_length = window;
    options.stride = stride;
    return options;
  }
};

Operator Create(const quern_basis_stft_options& options, const void* basis) {
  quern_basis_stft* op = nullptr;
  EXPECT_EQ(quern_create_basis_stft(&options, basis, &op), quern_status_success);
  return {op, quern_delete_basis_stft};
}

template <typename T>
std::vector<T> Transform(const Shape& shape, const std::vector<T>& basis,
                         const std::vector<T>& input, size_t thread_count = 1,
                         Guard guard = Guard::kAfter) {
  const quern_type type = std::is_same_v<T, float> ? quern_type_f32 : quern_type_f16;
  const Operator op = Create(shape.Options(type), GuardedBuffer<T>(basis, guard).data());
  size_t frames = 0;
  size_t size = 0;
  EXPECT_EQ(quern_get_basis_stft_output_frames(op.get(), shape.length, &frames),
            quern_status_success);
  EXPECT_EQ(frames, shape.Frames());
  EXPECT_EQ(
      quern_get_basis_stft_workspace_size(op.get(), shape.batch, shape.length, thread_count, &size),
      quern_status_success);
  EXPECT_LT(size, thread_count * 512 * 1024);
  const GuardedBuffer<char> workspace(size, guard);
  const GuardedBuffer<T> output(shape.batch * 2 * shape.bins * frames, guard);
  const quern_threads threads = Threads(thread_count);
  EXPECT_EQ(quern_run_basis_stft(op.get(), shape.batch, shape.length,
                                 GuardedBuffer<T>(input, guard).data(), output.data(),
                                 workspace.data(), size, &threads),
            quern_status_success);
  return output.ToVector();
}

std::vector<uint16_t> Halves(const Floats& values) {
  std::vector<uint16_t> halves(values.size());
  std::transform(values.begin(), values.end(), halves.begin(),
                 [](float value) { return kF16.Encode(value); });
  return halves;
}

// Multiples of 2^−11, which f16 holds exactly.
Floats RandomValues(Random& random, size_t count) {
  Floats values(count);
  for (float& value : values) {
    value = static_cast<float>(random.Between(0, 4096)) / 2048 - 1;
  }
  return values;
}

void CheckAgainstDefinition(const Shape& shape, Random& random) {
  const auto [batch, channels, length, window, stride, bins] = shape;
  SCOPED_TRACE(testing::Message() << batch << " x " << channels << " x " << length << ", window "
                                  << window << ", stride " << stride << ", bins " << bins);
  const Floats basis = RandomValues(random, shape.BasisCount());
  const Floats input = RandomValues(random, shape.InputCount());
  const Floats output = Transform(shape, basis, input);
  for (size_t i = 0; i < output.size(); i++) {
    const size_t t = i % shape.Frames();
    const size_t r = i / shape.Frames() % (2 * bins);
    const size_t n = i / shape.Frames() / (2 * bins);
    double sum = 0;
    double magnitude = 0;
    for (size_t c = 0; c < channels; c++) {
      for (size_t k = 0; k < window; k++) {
        const double term = double{input[(n * channels + c) * length + t * stride + k]} *
                            basis[(r * channels + c) * window + k];
        sum += term;
        magnitude += std::abs(term);
      }
    }
    ASSERT_NEAR(output[i], sum, static_cast<double>(channels * window) * 0x1p-24 * magnitude) << i;
  }
  // The f16 form is the same sum rounded once, on any number of threads.
  EXPECT_EQ(Transform(shape, Halves(basis), Halves(input), random.Between(1, 4), Guard::kBefore),
            Halves(output));
}

QUERN_EVERY_ISA_SUITE(BasisStft);
QUERN_EVERY_ISA_SUITE(BasisStftLarge);

TEST_P(BasisStft, KnownValues) {
  const Shape shape = {2, 1, 8, 4, 2, 2};
  const Floats basis = {1, 1, 1, 1, 1, 0, -1, 0, 0, 0, 0, 0, 0, -1, 0, 1};
  const Floats input = {1, 2, 3, 4, 5, 6, 7, 8, 0, 1, 0, -1, 0, 1, 0, -1};
  const Floats expected = {10, 18, 26, -2, -2, -2, 0, 0, 0, 2,  2, 2,
                           0,  0,  0,  0,  0,  0,  0, 0, 0, -2, 2, -2};
  EXPECT_EQ(Transform(shape, basis, input), expected);
  EXPECT_EQ(Transform(shape, Halves(basis), Halves(input)), Halves(expected));
}

TEST_P(BasisStft, RandomShapes) {
  Random random;
  for (int i = 0; i < 20; i++) {
    const size_t window = random.Between(1, 20);
    const size_t stride = random.Between(1, 24);
    CheckAgainstDefinition(
        {random.Between(1, 3), random.Between(1, 3), window + random.Between(0, 20 * stride),
         window, stride, random.Between(1, 20)},
        random);
  }
}

TEST_P(BasisStft, ShapesOfSeveralBlocks) {
  Random random;
  CheckAgainstDefinition({3, 1, 70, 3, 1, 2}, random);
  CheckAgainstDefinition({1, 1, 5, 3, 1, 270}, random);
  CheckAgainstDefinition({2, 3, 403, 401, 2, 3}, random);
  CheckAgainstDefinition({100, 1, 5, 4, SIZE_MAX, 3}, random);
}

TEST_P(BasisStft, Silero) {
  Random random;
  CheckAgainstDefinition({1, 1, 640, 256, 128, 129}, random);
}

TEST_P(BasisStftLarge, RealShapes) {
  Random random;
  CheckAgainstDefinition({1, 1, 20480, 400, 160, 128}, random);
  CheckAgainstDefinition({2, 1, 2600, 1024, 32, 512}, random);
}

TEST_P(BasisStft, SumsInF32) {
  // A running f16 sum would stop at 2048 in the first row, and overflow in the second.
  Floats basis(6000, 1);
  std::fill_n(basis.begin() + 3000, 1500, 100);
  std::fill_n(basis.begin() + 4500, 1500, -100);
  EXPECT_EQ(Transform({1, 1, 3000, 3000, 1, 1}, Halves(basis), Halves(Floats(3000, 1))),
            Halves({3000, 0}));
  EXPECT_EQ(Transform({1, 1, 1, 1, 1, 1}, Halves({300, -300}), Halves({300})),
            Halves({INFINITY, -INFINITY}));
}

TEST_P(BasisStft, NanSpoilsOnlyItsFrames) {
  const Shape shape = {1, 1, 100, 7, 3, 2};
  Floats input(100, 1);
  input[48] = NAN;
  const Floats output = Transform(shape, Floats(shape.BasisCount(), 1), input);
  for (size_t i = 0; i < output.size(); i++) {
    const size_t t = i % shape.Frames();
    EXPECT_TRUE(t >= 14 && t <= 16 ? std::isnan(output[i]) : output[i] == 7) << i;
  }
}

TEST(BasisStftRefusal, Options) {
  const Floats basis(16);
  quern_basis_stft* op = nullptr;
  const auto create = [&](const quern_basis_stft_options& options) {
    return quern_create_basis_stft(&options, basis.data(), &op);
  };
  const auto sized = [&](size_t channels, size_t window, size_t stride, size_t bins) {
    return create(Shape{1, channels, 8, window, stride, bins}.Options());
  };
  EXPECT_EQ(sized(0, 4, 2, 2), quern_status_invalid_channels);
  EXPECT_EQ(sized(1, 0, 2, 2), quern_status_invalid_window);
  EXPECT_EQ(sized(1, 4, 0, 2), quern_status_invalid_stride);
  EXPECT_EQ(sized(1, 4, 2, 0), quern_status_invalid_shape);
  EXPECT_EQ(sized(SIZE_MAX / 2, 4, 2, 2), quern_status_size_overflow);
  EXPECT_EQ(sized(1, 1, 2, SIZE_MAX / 2 + 2), quern_status_size_overflow);
  const Shape shape = {1, 1, 8, 4, 2, 2};
  EXPECT_EQ(create(shape.Options(quern_type_bf16)), quern_status_invalid_type);
  quern_basis_stft_options options = shape.Options();
  EXPECT_EQ(quern_create_basis_stft(nullptr, basis.data(), &op), quern_status_null_pointer);
  EXPECT_EQ(quern_create_basis_stft(&options, nullptr, &op), quern_status_null_pointer);
  EXPECT_EQ(quern_create_basis_stft(&options, basis.data(), nullptr), quern_status_null_pointer);
  options.struct_size--;
  EXPECT_EQ(create(options), quern_status_invalid_struct_size);
  EXPECT_EQ(op, nullptr);
  quern_delete_basis_stft(nullptr);
}

TEST(BasisStftRefusal, Runs) {
  const Floats input(16);
  const Operator op = Create(Shape{1, 1, 8, 4, 2, 2}.Options(), input.data());
  size_t size = 0;
  ASSERT_EQ(quern_get_basis_stft_workspace_size(op.get(), 1, 8, 1, &size), quern_status_success);
  const GuardedBuffer<char> workspace(size);
  const GuardedBuffer<float> output(12);
  const auto run = [&](size_t batch, size_t length, const void* from, void* to, size_t room) {
    return quern_run_basis_stft(op.get(), batch, length, from, to, workspace.data(), room, nullptr);
  };
  EXPECT_EQ(run(1, 3, input.data(), output.data(), size), quern_status_input_too_small);
  EXPECT_EQ(run(SIZE_MAX / 2, 8, input.data(), output.data(), size), quern_status_size_overflow);
  EXPECT_EQ(run(1, SIZE_MAX, input.data(), output.data(), size), quern_status_size_overflow);
  EXPECT_EQ(run(1, 8, input.data(), output.data(), size - 1), quern_status_workspace_too_small);
  EXPECT_EQ(run(1, 8, nullptr, output.data(), size), quern_status_null_pointer);
  EXPECT_EQ(run(1, 8, input.data(), nullptr, size), quern_status_null_pointer);
  EXPECT_EQ(run(1, 8, output.data() + 4, output.data(), size), quern_status_buffers_overlap);
  EXPECT_EQ(run(1, 8, workspace.data(), output.data(), size), quern_status_buffers_overlap);
  EXPECT_EQ(run(1, 8, input.data(), workspace.data(), size), quern_status_buffers_overlap);
  EXPECT_EQ(run(0, 8, nullptr, nullptr, 0), quern_status_success);
  EXPECT_EQ(quern_get_basis_stft_workspace_size(op.get(), 1, 8, 0, &size),
            quern_status_invalid_threads);
  EXPECT_EQ(quern_get_basis_stft_workspace_size(nullptr, 1, 8, 1, &size),
            quern_status_null_pointer);
  EXPECT_TRUE(output.Untouched() && workspace.Untouched());
}

}  // namespace
}  // namespace quern::test

#include <gtest/gtest.h>

#include "quern/fft.h"
#include "test/references/spectrum.h"
#include "test/support/every-isa.h"
#include "test/support/spectrogram-tester.h"

namespace quern::test {
namespace {

struct RfftCalls {
  using Op = quern_rfft;
  using Options = quern_rfft_options;
  static constexpr auto create = quern_create_rfft;
  static constexpr auto destroy = quern_delete_rfft;
};

quern_rfft_options OfSize(size_t size) {
  quern_rfft_options options = quern_default_rfft_options();
  options.size = size;
  return options;
}

struct Batch {
  size_t size;
  size_t frames = 1;
  bool inverse = false;
  // Negative for inputs that overlap.
  long input_gap = 0;
  size_t output_gap = 0;

  size_t InputStride() const { return size + (inverse ? 2 : 0) + input_gap; }
  size_t OutputLength() const { return size + (inverse ? 0 : 2); }
  std::vector<float> Input() const {
    return Random(size).Floats(frames * InputStride() - input_gap);
  }

  std::vector<float> Run(const std::vector<float>& values, size_t thread_count = 1) const {
    const auto op = CreateOp<RfftCalls>(OfSize(size));
    const Guard guard = kBothGuards[frames % 2];
    const size_t stride = OutputLength() + output_gap;
    size_t bytes = 0;
    QUERN_EXPECT_OK(quern_get_rfft_workspace_size(op.get(), frames, thread_count, &bytes));
    const GuardedBuffer<float> input(values, guard);
    const GuardedBuffer<float> output(frames * stride - output_gap, guard);
    const GuardedBuffer<char> workspace(bytes, guard);
    const quern_threads threads = Threads(thread_count);
    QUERN_EXPECT_OK((inverse ? quern_run_irfft : quern_run_rfft)(
        op.get(), frames, input.data(), InputStride(), output.data(), stride, workspace.data(),
        bytes, &threads));
    std::vector<float> dense;
    for (size_t f = 0; f < frames; f++) {
      EXPECT_TRUE(f == 0 || output.Untouched(f * stride - output_gap, f * stride));
      dense.insert(dense.end(), &output[f * stride], &output[f * stride] + OutputLength());
    }
    return dense;
  }

  void Check(size_t frame_step = 1) const {
    const std::vector<float> input = Input();
    const std::vector<float> output = Run(input);
    for (size_t f = 0; f < frames; f += frame_step) {
      const float* x = &input[f * InputStride()];
      const float* y = &output[f * OutputLength()];
      ASSERT_LE(
          PeakRelativeError(std::vector<float>(y, y + OutputLength()),
                            inverse ? reference::Irfft(size, x) : reference::Rfft({x, x + size})),
          1e-6)
          << (inverse ? "inverse of " : "forward of ") << size << ", frame " << f;
    }
  }
};

QUERN_EVERY_ISA_SUITE(Rfft);
QUERN_EVERY_ISA_SUITE(RfftLarge);

TEST_P(Rfft, KnownValues) {
  EXPECT_EQ(Batch{4}.Run({1, 2, 3, 4}), (std::vector<float>{10, 0, -2, 2, -2, 0}));
  EXPECT_EQ((Batch{4, 1, true}.Run({10, NAN, -2, 2, -2, 7})), (std::vector<float>{1, 2, 3, 4}));
}

TEST_P(Rfft, RandomCountsAndStrides) {
  Random random;
  for (int i = 0; i < 24; i++) {
    const auto size = random.Pick<size_t>({2, 10, 24, 64, 80, 90});
    Batch{size, random.Between(1, 35), random.Coin(),
          static_cast<long>(random.Between(0, size + 5) - size), random.Between(0, 3)}
        .Check();
  }
}

TEST_P(Rfft, NanSpoilsOneFrame) {
  const Batch batch = {64, 18};
  std::vector<float> input = batch.Input();
  input[3 * 64] = input[17 * 64] = NAN;
  const std::vector<float> output = batch.Run(input);
  for (size_t i = 0; i < output.size(); i += 2) {
    ASSERT_EQ(std::isnan(output[i]), i / 66 == 3 || i / 66 == 17) << i;
  }
}

TEST_P(RfftLarge, EverySizeTo2500) {
  size_t accepted = 0;
  for (size_t size = 0; size <= 2500; size++) {
    // 3^11 · 10^11 is a multiple of every size here that has no other factor.
    if (size != 0 && size % 2 == 0 && uint64_t{177147} * 100000000000 % size == 0) {
      accepted++;
      for (const size_t frames : {1, 16}) {
        Batch{size, frames, false}.Check(5);
        Batch{size, frames, true}.Check(5);
      }
    } else {
      ASSERT_EQ(Refusal<RfftCalls>(OfSize(size), [](auto&) {}), quern_status_unsupported_fft_size);
    }
  }
  EXPECT_EQ(accepted, 93);
}

TEST_P(RfftLarge, LongFrames) {
  for (const size_t size : {16384, 31250, 39366, 48000}) {
    Batch{size, 1, false}.Check();
    Batch{size, 1, true}.Check();
  }
}

TEST_P(RfftLarge, ThreadsChangeNoBit) {
  for (const bool inverse : {false, true}) {
    const Batch batch = {400, 291, inverse};
    EXPECT_EQ(batch.Run(batch.Input(), 3), batch.Run(batch.Input()));
  }
}

TEST(RfftArguments, CreateRefusals) {
  const auto refusal = [](auto change) { return Refusal<RfftCalls>(OfSize(8), change); };
  EXPECT_EQ(refusal([](auto& o) { o.size = 14; }), quern_status_unsupported_fft_size);
  EXPECT_EQ(refusal([](auto& o) { o.size = 15; }), quern_status_unsupported_fft_size);
  EXPECT_EQ(refusal([](auto& o) { o.size = 2 * QUERN_MAX_FFT_SIZE; }), quern_status_size_overflow);
  EXPECT_EQ(refusal([](auto& o) { o.struct_size = 0; }), quern_status_invalid_struct_size);
  const quern_rfft_options options = OfSize(8);
  quern_rfft* op = nullptr;
  EXPECT_EQ(quern_create_rfft(nullptr, &op), quern_status_null_pointer);
  EXPECT_EQ(quern_create_rfft(&options, nullptr), quern_status_null_pointer);
  quern_delete_rfft(nullptr);
}

TEST(RfftArguments, RefusedRunsWriteNothing) {
  const auto op = CreateOp<RfftCalls>(OfSize(8));
  size_t size = 0;
  EXPECT_EQ(quern_get_rfft_workspace_size(op.get(), SIZE_MAX / 2, 1, &size),
            quern_status_size_overflow);
  EXPECT_EQ(quern_get_rfft_workspace_size(op.get(), 2, 0, &size), quern_status_invalid_threads);
  QUERN_EXPECT_OK(quern_get_rfft_workspace_size(op.get(), 2, 1, &size));
  const GuardedBuffer<char> workspace(size);
  const GuardedBuffer<float> x(20);
  const GuardedBuffer<float> y(20);
  for (const auto function : {quern_run_rfft, quern_run_irfft}) {
    const auto run = [&](size_t frames, const float* input, size_t stride, size_t bytes) {
      return function(op.get(), frames, input, 10, y.data(), stride, workspace.data(), bytes,
                      nullptr);
    };
    QUERN_EXPECT_OK(run(0, nullptr, 0, size));
    EXPECT_EQ(run(2, nullptr, 10, size), quern_status_null_pointer);
    EXPECT_EQ(run(2, x.data(), 7, size), quern_status_invalid_stride);
    EXPECT_EQ(run(2, x.data(), SIZE_MAX / 2, size), quern_status_size_overflow);
    EXPECT_EQ(run(SIZE_MAX / 2, x.data(), 10, size), quern_status_size_overflow);
    EXPECT_EQ(run(2, y.data(), 10, size), quern_status_buffers_overlap);
    EXPECT_EQ(run(2, x.data(), 10, size - 1), quern_status_workspace_too_small);
    EXPECT_EQ(function(nullptr, 0, nullptr, 0, nullptr, 0, nullptr, 0, nullptr),
              quern_status_null_pointer);
  }
  EXPECT_TRUE(y.Untouched());
}

}  // namespace
}  // namespace quern::test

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
  static constexpr auto defaults = quern_default_rfft_options;
  static constexpr auto create = quern_create_rfft;
  static constexpr auto get_workspace_size = quern_get_rfft_workspace_size;
  static constexpr auto forward = quern_run_rfft;
  static constexpr auto inverse = quern_run_irfft;
  static constexpr auto destroy = quern_delete_rfft;
  static size_t Floats(size_t size, bool is_spectrum) {
    return is_spectrum ? size / 2 * 2 + 2 : size;
  }
  static reference::Doubles Expected(size_t size, bool is_inverse, const float* x) {
    return is_inverse ? reference::Irfft(size, x) : reference::Rfft({x, x + size});
  }
};

struct FftCalls {
  using Op = quern_fft;
  using Options = quern_fft_options;
  static constexpr auto defaults = quern_default_fft_options;
  static constexpr auto create = quern_create_fft;
  static constexpr auto get_workspace_size = quern_get_fft_workspace_size;
  static constexpr auto forward = quern_run_fft;
  static constexpr auto inverse = quern_run_ifft;
  static constexpr auto destroy = quern_delete_fft;
  static size_t Floats(size_t size, bool /*is_spectrum*/) { return 2 * size; }
  static reference::Doubles Expected(size_t size, bool is_inverse, const float* x) {
    return reference::Fft({x, x + 2 * size}, is_inverse);
  }
};

template <typename Calls>
typename Calls::Options OfSize(size_t size) {
  typename Calls::Options options = Calls::defaults();
  options.size = size;
  return options;
}

double ErrorBound(size_t size) {
  for (const size_t prime : {2, 3, 5, 7}) {
    while (size % prime == 0) {
      size /= prime;
    }
  }
  return size == 1 ? 1e-6 : 3e-6;
}

template <typename Calls>
struct BatchOf {
  size_t size;
  size_t frames = 1;
  bool inverse = false;
  // Negative for inputs that overlap.
  long input_gap = 0;
  size_t output_gap = 0;

  size_t InputStride() const { return Calls::Floats(size, inverse) + input_gap; }
  size_t OutputLength() const { return Calls::Floats(size, !inverse); }
  std::vector<float> Input() const {
    return Random(size).Floats(frames * InputStride() - input_gap);
  }

  std::vector<float> Run(const std::vector<float>& values, size_t thread_count = 1) const {
    const auto op = CreateOp<Calls>(OfSize<Calls>(size));
    const Guard guard = kBothGuards[(size + frames) % 2];
    const size_t stride = OutputLength() + output_gap;
    size_t bytes = 0;
    QUERN_EXPECT_OK(Calls::get_workspace_size(op.get(), frames, thread_count, &bytes));
    const GuardedBuffer<float> input(values, guard);
    const GuardedBuffer<float> output(frames * stride - output_gap, guard);
    const GuardedBuffer<char> workspace(bytes, guard);
    const quern_threads threads = Threads(thread_count);
    QUERN_EXPECT_OK((inverse ? Calls::inverse : Calls::forward)(
        op.get(), frames, input.data(), InputStride(), output.data(), stride, workspace.data(),
        bytes, &threads));
    std::vector<float> dense;
    for (size_t f = 0; f < frames; f++) {
      EXPECT_TRUE(f == 0 || output.Untouched(f * stride - output_gap, f * stride));
      dense.insert(dense.end(), &output[f * stride], &output[f * stride] + OutputLength());
    }
    return dense;
  }

  void Check(size_t frame_step = 1) const { CheckOn(Input(), frame_step); }

  void CheckOn(const std::vector<float>& input, size_t frame_step = 1) const {
    const std::vector<float> output = Run(input);
    for (size_t f = (frames - 1) % frame_step; f < frames; f += frame_step) {
      const float* y = &output[f * OutputLength()];
      ASSERT_LE(PeakRelativeError(std::vector<float>(y, y + OutputLength()),
                                  Calls::Expected(size, inverse, &input[f * InputStride()])),
                ErrorBound(size))
          << (inverse ? "inverse of " : "forward of ") << size << ", frame " << f;
    }
  }
};

using Batch = BatchOf<RfftCalls>;
using ComplexBatch = BatchOf<FftCalls>;

void CheckEveryTransform(size_t size, size_t frames) {
  for (const bool inverse : {false, true}) {
    Batch{size, frames, inverse}.Check(frames);
    ComplexBatch{size, frames, inverse}.Check(frames);
  }
}

QUERN_EVERY_ISA_SUITE(Rfft);
QUERN_EVERY_ISA_SUITE(RfftLarge);

TEST_P(Rfft, KnownValues) {
  using Floats = std::vector<float>;
  EXPECT_EQ(Batch{4}.Run({1, 2, 3, 4}), (Floats{10, 0, -2, 2, -2, 0}));
  EXPECT_EQ((Batch{4, 1, true}.Run({10, NAN, -2, 2, -2, 7})), (Floats{1, 2, 3, 4}));
  EXPECT_EQ(Batch{1}.Run({5}), (Floats{5, 0}));
  EXPECT_EQ(Batch{3}.Run({4, 1, 1}), (Floats{6, 0, 3, 0}));
  EXPECT_EQ(ComplexBatch{4}.Run({0, 0, 1, 2, 0, 0, 0, 0}), (Floats{1, 2, 2, -1, -1, -2, -2, 1}));
  EXPECT_EQ((ComplexBatch{2, 1, true}.Run({3, 1, 1, 1})), (Floats{2, 1, 1, 0}));
}

TEST_P(Rfft, RandomCountsAndStrides) {
  Random random;
  for (int i = 0; i < 24; i++) {
    const auto size = random.Pick<size_t>({1, 2, 10, 21, 24, 26, 47, 64, 80, 90});
    const size_t frames = random.Between(1, 35);
    const auto gap = static_cast<long>(random.Between(0, size + 5) - size);
    if (i % 3 == 0) {
      ComplexBatch{size, frames, random.Coin(), gap, random.Between(0, 3)}.Check(3);
    } else {
      Batch{size, frames, random.Coin(), gap, random.Between(0, 3)}.Check(3);
    }
  }
}

TEST_P(Rfft, LargePrimeFactor) { CheckEveryTransform(257, 1); }

TEST_P(Rfft, EndsOfASpectrumAreReal) {
  for (const size_t size : {33, 90, 256, 257, 514}) {
    const std::vector<float> spectrum = Batch{size}.Run(Batch{size}.Input());
    const size_t last = size % 2 == 0 ? size + 1 : 1;
    EXPECT_EQ(spectrum[1], 0);
    EXPECT_EQ(spectrum[last], 0);
    std::vector<float> spoilt = spectrum;
    spoilt[1] = spoilt[last] = NAN;
    const Batch inverse = {size, 1, true};
    EXPECT_EQ(inverse.Run(spoilt), inverse.Run(spectrum));
  }
}

TEST_P(Rfft, NanSpoilsOneFrame) {
  for (const size_t size : {64, 33, 67}) {
    const Batch batch = {size, 18};
    std::vector<float> input = batch.Input();
    input[3 * size] = input[17 * size] = NAN;
    const std::vector<float> output = batch.Run(input);
    for (size_t i = 0; i < output.size(); i += 2) {
      const size_t frame = i / batch.OutputLength();
      ASSERT_EQ(std::isnan(output[i]), frame == 3 || frame == 17) << i;
    }
  }
}

TEST_P(RfftLarge, EverySizeTo100) {
  for (size_t size = 1; size <= 100; size++) {
    CheckEveryTransform(size, 1);
    CheckEveryTransform(size, 16);
  }
}

TEST_P(RfftLarge, EveryEvenSizeTo2500WithSmallFactors) {
  size_t count = 0;
  for (size_t size = 102; size <= 2500; size += 2) {
    // 3^11 · 10^11 is a multiple of every size here that has no other factor.
    if (uint64_t{177147} * 100000000000 % size == 0) {
      count++;
      for (const size_t frames : {1, 16}) {
        Batch{size, frames, false}.Check(16);
        Batch{size, frames, true}.Check(16);
      }
    }
  }
  EXPECT_EQ(count, 69);
}

TEST_P(RfftLarge, LongFrames) {
  for (const size_t size : {16384, 31250, 39366, 48000}) {
    Batch{size, 1, false}.Check();
    Batch{size, 1, true}.Check();
  }
  for (const size_t size : {3528, 16807, 11 * 13 * 17, 251 * 16, 263 * 6}) {
    CheckEveryTransform(size, 1);
  }
}

// The errors of a constant all have one sign, and an impulse has no peak to hide them.
TEST_P(RfftLarge, ConstantsAndImpulses) {
  for (const size_t size : {441, 502, 526, 1024}) {
    std::vector<float> values(16 * size, 0.7371f);
    Batch{size, 16}.CheckOn(values, 16);
    values.resize(size);
    Batch{size}.CheckOn(values);
    values.assign(size, 0);
    values[size / 3] = 1;
    Batch{size}.CheckOn(values);
  }
}

TEST_P(RfftLarge, ThreadsChangeNoBit) {
  for (const bool inverse : {false, true}) {
    const Batch batch = {400, 291, inverse};
    EXPECT_EQ(batch.Run(batch.Input(), 3), batch.Run(batch.Input()));
    const ComplexBatch chirped = {401, 170, inverse};
    EXPECT_EQ(chirped.Run(chirped.Input(), 3), chirped.Run(chirped.Input()));
  }
}

template <typename Calls>
void CheckCreateRefusals() {
  const auto refusal = [](auto change) { return Refusal<Calls>(OfSize<Calls>(8), change); };
  EXPECT_EQ(refusal([](auto& o) { o.size = 0; }), quern_status_unsupported_fft_size);
  EXPECT_EQ(refusal([](auto& o) { o.size = QUERN_MAX_FFT_SIZE + 1; }), quern_status_size_overflow);
  EXPECT_EQ(refusal([](auto& o) { o.struct_size = 0; }), quern_status_invalid_struct_size);
  const auto options = OfSize<Calls>(8);
  typename Calls::Op* op = nullptr;
  EXPECT_EQ(Calls::create(nullptr, &op), quern_status_null_pointer);
  EXPECT_EQ(Calls::create(&options, nullptr), quern_status_null_pointer);
  Calls::destroy(nullptr);
}

TEST(RfftArguments, CreateRefusals) {
  CheckCreateRefusals<RfftCalls>();
  CheckCreateRefusals<FftCalls>();
}

TEST(RfftArguments, RefusedRunsWriteNothing) {
  const auto op = CreateOp<RfftCalls>(OfSize<RfftCalls>(8));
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

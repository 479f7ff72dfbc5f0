#include "quern/stft.h"

#include <gtest/gtest.h>

#include "test/references/spectrum.h"
#include "test/support/every-isa.h"
#include "test/support/spectrogram-tester.h"

namespace quern::test {
namespace {

struct IstftCalls {
  QUERN_STREAM_CALLS(istft);
  using Options = quern_stft_options;
};

quern_stft_options Sized(size_t fft_size, size_t hop) {
  quern_stft_options options = quern_default_stft_options();
  options.fft_size = fft_size;
  options.hop = hop;
  return options;
}

std::vector<float> Invert(const quern_stft_options& options, const std::vector<float>& values,
                          size_t sample_count, size_t thread_count = 1) {
  const auto op = CreateOp<IstftCalls>(options);
  const size_t frames = values.size() / StftCalls::FrameValues(options);
  const Guard guard = kBothGuards[frames % 2];
  size_t size = 0;
  QUERN_EXPECT_OK(quern_get_istft_workspace_size(op.get(), frames, thread_count, &size));
  const GuardedBuffer<float> spectra(values, guard);
  const GuardedBuffer<float> output(sample_count, guard);
  const GuardedBuffer<char> workspace(size, guard);
  const quern_threads threads = Threads(thread_count);
  QUERN_EXPECT_OK(quern_run_istft(op.get(), frames, sample_count, spectra.data(), output.data(),
                                  workspace.data(), size, &threads));
  return output.ToVector();
}

void CheckForward(uint64_t seed) {
  SCOPED_TRACE(seed);
  Random random(seed);
  quern_stft_options options = quern_default_stft_options();
  std::vector<float> window;
  const Clip clip = RandomizeFraming(random, options, window);
  options.spectrum = static_cast<quern_spectrum>(random.Between(0, 2));
  const SpectrogramTester<StftCalls> stft(options);
  const reference::Doubles expected = reference::Stft(options, clip.values);
  EXPECT_LE(PeakRelativeError(stft.Run(clip), expected), 2e-6);
  EXPECT_LE(PeakRelativeError(stft.Stream(clip, random.Pick({1, 30, 9000})), expected), 2e-6);
  stft.CheckBatch(random, clip);
}

void CheckInverse(uint64_t seed) {
  SCOPED_TRACE(seed);
  Random random(seed);
  quern_stft_options options = quern_default_stft_options();
  std::vector<float> window;
  RandomizeFraming(random, options, window);
  options.window = random.Pick({quern_window_hamming, quern_window_custom});
  const reference::Framing framing(options);
  options.hop = random.Between(1, framing.window_length);
  const size_t frames = random.Between(0, random.Pick({3, 40}));
  const std::vector<float> spectra = random.Floats(frames * StftCalls::FrameValues(options));

  const auto op = CreateOp<IstftCalls>(options);
  size_t length = 0;
  QUERN_EXPECT_OK(quern_get_istft_output_length(op.get(), frames, &length));
  const reference::Framing spaced(options);
  EXPECT_TRUE(frames == 0 || spaced.Count(length) == static_cast<long>(frames));
  EXPECT_TRUE(length == 0 || spaced.Count(length - 1) < static_cast<long>(frames));

  const size_t other_length = random.Between(0, 2 * length + 99);
  EXPECT_LE(PeakRelativeError(Invert(options, spectra, other_length),
                              reference::Istft(options, spectra, other_length)),
            1e-5);
  const auto stream = CreateStream<IstftCalls>(op.get());
  for (const size_t max_chunk : {1, 50}) {
    std::vector<float> samples;
    StreamThrough<IstftCalls>(
        stream.get(), spectra, StftCalls::FrameValues(options), 1, max_chunk,
        [&](const auto& output) { samples.insert(samples.end(), output.begin(), output.end()); });
    EXPECT_LE(PeakRelativeError(samples, reference::Istft(options, spectra, length)), 1e-5);
  }
}

QUERN_EVERY_ISA_SUITE(Stft);
QUERN_EVERY_ISA_SUITE(StftLarge);

TEST_P(Stft, RandomOptions) {
  for (uint64_t seed = 0; seed < 40; seed++) {
    CheckForward(seed);
    CheckInverse(seed);
  }
}

TEST_P(StftLarge, RandomOptions) {
  for (uint64_t seed = 40; seed < 800; seed++) {
    CheckForward(seed);
    CheckInverse(seed);
  }
}

TEST_P(StftLarge, RoundTripsOnAnyThreads) {
  const Clip clip = Random().Floats(70001);
  for (const quern_stft_options& options :
       {quern_default_stft_options(), Sized(400, 160), Sized(882, 441), Sized(1009, 250)}) {
    const SpectrogramTester<StftCalls> stft(options);
    const std::vector<float> spectra = stft.Run(clip);
    const std::vector<float> samples = Invert(options, spectra, 70001);
    EXPECT_LE(PeakRelativeError(samples, clip.values), 2e-6);
    EXPECT_LE(PeakRelativeError(stft.Stream(clip, 5000), spectra), 1e-6);
    EXPECT_EQ(stft.Run(clip, 3), spectra);
    EXPECT_EQ(Invert(options, spectra, 70001, 3), samples);
  }
}

TEST_P(Stft, PushGivesAFrameAsSoonAsItIsWhole) {
  const auto op = CreateOp<StftCalls>(Sized(16, 4));
  const auto stream = CreateStream<StftCalls>(op.get());
  for (size_t samples = 0; samples < 30; samples++) {
    size_t frames = 0;
    QUERN_EXPECT_OK(quern_get_stft_stream_push_count(stream.get(), samples, &frames));
    EXPECT_EQ(frames, samples < 8 ? 0 : samples / 4 - 1);
  }
}

TEST(StftStream, CountsWhatTheClipLengthDrops) {
  for (const size_t clip_length : {0, 20}) {
    quern_stft_options options = Sized(16, 4);
    options.clip_length = clip_length;
    const auto op = CreateOp<StftCalls>(options);
    const auto stream = CreateStream<StftCalls>(op.get());
    uint64_t dropped = 1;
    for (const size_t total : {33, 20, 21, 5}) {
      StreamThrough<StftCalls>(stream.get(), std::vector<float>(total), 1, 18, 9,
                               [](const auto&) {});
      QUERN_EXPECT_OK(quern_get_stft_stream_dropped_count(stream.get(), &dropped));
      EXPECT_EQ(dropped, clip_length != 0 && total > 20 ? total - 20 : 0);
    }
    EXPECT_EQ(quern_get_stft_stream_dropped_count(nullptr, &dropped), quern_status_null_pointer);
    EXPECT_EQ(quern_get_stft_stream_dropped_count(stream.get(), nullptr),
              quern_status_null_pointer);
  }
}

constexpr float kBadWindow[16] = {1, NAN};

TEST(StftArguments, CreateRefusals) {
  const auto both = [](auto change) {
    const quern_status status = Refusal<StftCalls>(Sized(16, 4), change);
    EXPECT_EQ(Refusal<IstftCalls>(Sized(16, 4), change), status);
    return status;
  };
  EXPECT_EQ(both([](auto& o) { o.struct_size++; }), quern_status_invalid_struct_size);
  EXPECT_EQ(both([](auto& o) { o.window_length = 17; }), quern_status_invalid_window);
  EXPECT_EQ(both([](auto& o) { o.fft_size = 0; }), quern_status_unsupported_fft_size);
  EXPECT_EQ(both([](auto& o) { o.fft_size = 0, o.window_length = SIZE_MAX; }),
            quern_status_size_overflow);
  EXPECT_EQ(both([](auto& o) { o.hop = 0; }), quern_status_invalid_hop);
  EXPECT_EQ(both([](auto& o) { o.hop = SIZE_MAX; }), quern_status_invalid_hop);
  EXPECT_EQ(both([](auto& o) { o.window = quern_window(7); }), quern_status_invalid_enum);
  EXPECT_EQ(both([](auto& o) { o.framing = quern_framing(5); }), quern_status_invalid_enum);
  EXPECT_EQ(both([](auto& o) { o.window = quern_window_custom; }), quern_status_null_pointer);
  EXPECT_EQ(both([](auto& o) { o.window = quern_window_custom, o.custom_window = kBadWindow; }),
            quern_status_invalid_parameter);

  const auto forward = [](auto change) { return Refusal<StftCalls>(Sized(16, 4), change); };
  EXPECT_EQ(forward([](auto& o) { std::memset(&o.pad_mode, 1, sizeof o.pad_mode); }),
            quern_status_invalid_enum);
  EXPECT_EQ(forward([](auto& o) { o.spectrum = quern_spectrum(3); }), quern_status_invalid_enum);
  EXPECT_EQ(forward([](auto& o) { o.sample_type = quern_type_u8; }), quern_status_invalid_type);
  EXPECT_EQ(forward([](auto& o) { o.i16_scale = NAN; }), quern_status_invalid_scale);
  EXPECT_EQ(forward([](auto& o) { o.clip_length = SIZE_MAX / 2; }), quern_status_size_overflow);
  EXPECT_EQ(forward([](auto& o) { o.pad_mode = quern_pad_mode_reflect, o.clip_length = 8; }),
            quern_status_input_too_small);

  for (const size_t hop : {16, 17}) {
    EXPECT_EQ(Refusal<IstftCalls>(Sized(16, hop), [](auto&) {}), quern_status_invalid_window);
  }
}

// 8 samples or 3 frames go in, and as much room as any call needs is there to stay untouched.
template <typename Calls, typename Run>
void CheckRefusedCalls(size_t input_count, Run run) {
  const auto op = CreateOp<Calls>(Sized(16, 4));
  const GuardedBuffer<float> x(std::vector<float>(54, 1));
  const GuardedBuffer<float> y(54);
  size_t size = 0;
  EXPECT_EQ(Calls::get_workspace_size(op.get(), SIZE_MAX / 2, 1, &size),
            quern_status_size_overflow);
  EXPECT_EQ(Calls::get_workspace_size(nullptr, 1, 1, &size), quern_status_null_pointer);
  QUERN_EXPECT_OK(Calls::get_workspace_size(op.get(), input_count, 1, &size));
  const GuardedBuffer<char> workspace(size);
  char* w = workspace.data();
  EXPECT_EQ(run(op.get(), nullptr, y.data(), w, size), quern_status_null_pointer);
  EXPECT_EQ(run(op.get(), x.data(), nullptr, w, size), quern_status_null_pointer);
  EXPECT_EQ(run(op.get(), y.data(), y.data(), w, size), quern_status_buffers_overlap);
  EXPECT_EQ(run(op.get(), x.data(), y.data(), w, size - 1), quern_status_workspace_too_small);

  EXPECT_EQ(Calls::create_stream(op.get(), nullptr), quern_status_null_pointer);
  EXPECT_EQ(Calls::reset(nullptr), quern_status_null_pointer);
  const auto stream = CreateStream<Calls>(op.get());
  size_t count = 0;
  const auto push = [&](size_t items, const float* input, size_t capacity) {
    return Calls::push(stream.get(), items, input, capacity, y.data(), &count);
  };
  EXPECT_EQ(push(input_count, x.data(), 0), quern_status_output_too_small);
  EXPECT_EQ(push(input_count, nullptr, 9), quern_status_null_pointer);
  EXPECT_EQ(push(input_count, y.data(), 9), quern_status_buffers_overlap);
  EXPECT_EQ(push(SIZE_MAX / 2, x.data(), 9), quern_status_size_overflow);
  EXPECT_TRUE(y.Untouched());

  QUERN_EXPECT_OK(push(input_count, x.data(), 9));
  EXPECT_EQ(Calls::flush(stream.get(), 1, y.data(), &count), quern_status_output_too_small);
  QUERN_EXPECT_OK(Calls::flush(stream.get(), 9, y.data(), &count));
  EXPECT_EQ(push(1, x.data(), 9), quern_status_stream_ended);
  EXPECT_EQ(Calls::flush(stream.get(), 9, y.data(), &count), quern_status_stream_ended);
  Calls::destroy(nullptr);
  Calls::destroy_stream(nullptr);
}

TEST(StftArguments, RefusedCallsWriteNothing) {
  CheckRefusedCalls<StftCalls>(8, [](auto* op, const float* x, float* y, char* w, size_t size) {
    return quern_run_stft(op, 8, x, y, w, size, nullptr);
  });
  CheckRefusedCalls<IstftCalls>(3, [](auto* op, const float* x, float* y, char* w, size_t size) {
    return quern_run_istft(op, 3, 8, x, y, w, size, nullptr);
  });
}

}  // namespace
}  // namespace quern::test

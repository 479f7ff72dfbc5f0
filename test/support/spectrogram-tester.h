// Drives the STFT, the log-mel and the MFCC, which have the same calls, against guard pages.
#ifndef QUERN_TEST_SUPPORT_SPECTROGRAM_TESTER_H
#define QUERN_TEST_SUPPORT_SPECTROGRAM_TESTER_H

#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "quern/log-mel.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/threads.h"

namespace quern::test {

#define QUERN_EXPECT_OK(call) EXPECT_EQ(call, quern_status_success)

#define QUERN_STREAM_CALLS(name)                                                 \
  using Op = quern_##name;                                                       \
  using Stream = quern_##name##_stream;                                          \
  [[maybe_unused]] static constexpr auto create = quern_create_##name;           \
  static constexpr auto get_workspace_size = quern_get_##name##_workspace_size;  \
  [[maybe_unused]] static constexpr auto run = quern_run_##name;                 \
  [[maybe_unused]] static constexpr auto destroy = quern_delete_##name;          \
  static constexpr auto create_stream = quern_create_##name##_stream;            \
  static constexpr auto get_push_count = quern_get_##name##_stream_push_count;   \
  static constexpr auto get_flush_count = quern_get_##name##_stream_flush_count; \
  static constexpr auto push = quern_push_##name##_stream;                       \
  static constexpr auto flush = quern_flush_##name##_stream;                     \
  static constexpr auto reset = quern_reset_##name##_stream;                     \
  static constexpr auto destroy_stream = quern_delete_##name##_stream

struct StftCalls {
  QUERN_STREAM_CALLS(stft);
  using Options = quern_stft_options;
  static constexpr auto get_frames = quern_get_stft_output_frames;
  static constexpr auto run_batch = quern_run_stft_batch;
  static size_t FrameValues(const Options& options) {
    return (options.fft_size / 2 + 1) * (options.spectrum == quern_spectrum_complex ? 2 : 1);
  }
  static bool IsFrameMajor(const Options& /*options*/) { return true; }
};

struct LogMelCalls {
  QUERN_STREAM_CALLS(log_mel);
  using Options = quern_log_mel_options;
  static constexpr auto get_frames = quern_get_log_mel_output_frames;
  static constexpr auto run_batch = quern_run_log_mel_batch;
  static size_t FrameValues(const Options& options) { return options.mel_count; }
  static bool IsFrameMajor(const Options& options) {
    return options.layout == quern_mel_layout_frame_by_mel;
  }
};

template <typename Calls>
std::shared_ptr<typename Calls::Op> CreateOp(const typename Calls::Options& options) {
  typename Calls::Op* op = nullptr;
  QUERN_EXPECT_OK(Calls::create(&options, &op));
  return {op, Calls::destroy};
}

template <typename Calls>
std::shared_ptr<typename Calls::Stream> CreateStream(const typename Calls::Op* op) {
  typename Calls::Stream* stream = nullptr;
  QUERN_EXPECT_OK(Calls::create_stream(op, &stream));
  return {stream, Calls::destroy_stream};
}

// The status of a create that must fail, after `change` to good options.
template <typename Calls, typename Change>
quern_status Refusal(typename Calls::Options options, Change change) {
  change(options);
  typename Calls::Op* op = nullptr;
  const quern_status status = Calls::create(&options, &op);
  EXPECT_EQ(op, nullptr);
  return status;
}

// Resets a stream, pushes items of `input_size` elements in random chunks, and flushes. `take` gets
// each output, whose items are `output_size` floats.
template <typename Calls, typename Element, typename Take>
void StreamThrough(typename Calls::Stream* stream, const std::vector<Element>& input,
                   size_t input_size, size_t output_size, size_t max_chunk, Take take) {
  QUERN_EXPECT_OK(Calls::reset(stream));
  Random random(max_chunk);
  const size_t total = input.size() / input_size;
  for (size_t done = 0, ended = 0; ended == 0;) {
    const size_t chunk = std::min(random.Between(0, max_chunk), total - done);
    ended = done == total ? 1 : 0;
    size_t promised = 0;
    size_t given = SIZE_MAX;
    QUERN_EXPECT_OK(ended ? Calls::get_flush_count(stream, &promised)
                          : Calls::get_push_count(stream, chunk, &promised));
    std::vector<float> output(promised * output_size, NAN);
    QUERN_EXPECT_OK(ended ? Calls::flush(stream, promised, output.data(), &given)
                          : Calls::push(stream, chunk, &input[done * input_size], promised,
                                        output.data(), &given));
    ASSERT_EQ(given, promised);
    take(output);
    done += chunk;
  }
}

// Samples of any type, with the values that they stand for.
struct Clip {
  Clip(const std::vector<float>& samples)
      : values(samples),
        bytes(reinterpret_cast<const char*>(samples.data()),
              reinterpret_cast<const char*>(samples.data() + samples.size())) {}

  Clip(Random& random, size_t count, quern_type type, float i16_scale)
      : Clip(random.Floats(count)) {
    bytes.resize(type == quern_type_f32 ? bytes.size() : 2 * count);
    for (size_t i = 0; i < count && type != quern_type_f32; i++) {
      const auto integer = static_cast<int16_t>(values[i] * 32767);
      const uint16_t bits = type == quern_type_i16 ? integer : kF16.Encode(values[i]);
      values[i] = type == quern_type_i16 ? integer * i16_scale : kF16.Decode(bits);
      std::memcpy(&bytes[2 * i], &bits, 2);
    }
  }

  std::vector<float> values;
  std::vector<char> bytes;
};

// Results come as [frame][value], whatever the operator's layout.
template <typename Calls>
class SpectrogramTester {
 public:
  explicit SpectrogramTester(const typename Calls::Options& options)
      : SpectrogramTester(options, CreateOp<Calls>(options)) {}

  SpectrogramTester(const typename Calls::Options& options, std::shared_ptr<typename Calls::Op> op)
      : options_(options), op_(std::move(op)) {}

  const typename Calls::Op* op() const { return op_.get(); }

  std::vector<float> Run(const Clip& clip, size_t thread_count = 1) const {
    const Guard guard = kBothGuards[clip.values.size() % 2];
    const size_t count = clip.values.size();
    size_t frames = 0;
    size_t size = 0;
    QUERN_EXPECT_OK(Calls::get_frames(op(), count, &frames));
    QUERN_EXPECT_OK(Calls::get_workspace_size(op(), count, thread_count, &size));
    const GuardedBuffer<char> input(clip.bytes, guard);
    const GuardedBuffer<char> workspace(size, guard);
    const GuardedBuffer<float> output(frames * Calls::FrameValues(options_), guard);
    const quern_threads threads = Threads(thread_count);
    QUERN_EXPECT_OK(
        Calls::run(op(), count, input.data(), output.data(), workspace.data(), size, &threads));
    std::vector<float> values;
    Append(output.ToVector(), values);
    return values;
  }

  // Parts of the repeated clip go as a batch, and must each give the bits of a run of their own.
  void CheckBatch(Random& random, const Clip& clip) const {
    const size_t sample_size = options_.sample_type == quern_type_f32 ? 4 : 2;
    const size_t batch = random.Between(1, 3);
    const size_t length = clip.values.size();
    const size_t stride = random.Between(0, length);
    const size_t gap = random.Between(0, 2);
    size_t frames = 0;
    size_t size = 0;
    QUERN_EXPECT_OK(Calls::get_frames(op(), length, &frames));
    QUERN_EXPECT_OK(Calls::get_workspace_size(op(), length, 2, &size));
    const size_t values = frames * Calls::FrameValues(options_);
    const GuardedBuffer<char> input(((batch - 1) * stride + length) * sample_size);
    for (size_t i = 0; i < input.size(); i++) {
      input[i] = clip.bytes[i % clip.bytes.size()];
    }
    const GuardedBuffer<char> workspace(size);
    const GuardedBuffer<float> output(batch * (values + gap));
    const quern_threads threads = Threads(2);
    const auto run = [&](size_t count, size_t output_stride) {
      return Calls::run_batch(op(), count, length, input.data(), stride, output.data(),
                              output_stride, workspace.data(), size, &threads);
    };
    QUERN_EXPECT_OK(run(0, 0));
    if (values != 0) {
      EXPECT_EQ(run(2, values - 1), quern_status_invalid_stride);
      EXPECT_EQ(run(SIZE_MAX / 2, values), quern_status_size_overflow);
    }
    EXPECT_TRUE(output.Untouched());
    QUERN_EXPECT_OK(run(batch, values + gap));
    for (size_t i = 0, at = 0; i < batch; i++, at += values + gap) {
      std::vector<float> alone(values);
      QUERN_EXPECT_OK(Calls::run(op(), length, input.data() + i * stride * sample_size,
                                 alone.data(), workspace.data(), size, nullptr));
      EXPECT_EQ(std::vector<float>(output.data() + at, output.data() + at + values), alone);
      EXPECT_TRUE(output.Untouched(at + values, at + values + gap));
    }
  }

  // The stream has been used before, on NaNs, which a reset must forget.
  std::vector<float> Stream(const Clip& clip, size_t max_chunk) const {
    const auto stream = CreateStream<Calls>(op());
    const size_t sample_size = options_.sample_type == quern_type_f32 ? 4 : 2;
    const size_t frame_values = Calls::FrameValues(options_);
    StreamThrough<Calls>(stream.get(), std::vector<char>(options_.fft_size * sample_size, -1),
                         sample_size, frame_values, 50, [](const auto& /*output*/) {});
    std::vector<float> values;
    StreamThrough<Calls>(stream.get(), clip.bytes, sample_size, frame_values, max_chunk,
                         [&](const auto& output) { Append(output, values); });
    return values;
  }

 private:
  void Append(const std::vector<float>& output, std::vector<float>& values) const {
    const size_t width = Calls::FrameValues(options_);
    const size_t frames = output.size() / width;
    for (size_t i = 0; i < output.size(); i++) {
      values.push_back(output[Calls::IsFrameMajor(options_) ? i : i % width * frames + i / width]);
    }
  }

  typename Calls::Options options_;
  std::shared_ptr<typename Calls::Op> op_;
};

// Picks what the operators' options share, and a clip that suits them. `window` holds the values.
template <typename Options>
Clip RandomizeFraming(Random& random, Options& options, std::vector<float>& window) {
  options.fft_size = random.Pick<size_t>({1, 2, 6, 15, 16, 20, 22, 30, 64, 67, 72, 105});
  options.window_length = random.Coin() ? 0 : random.Between(1, options.fft_size);
  options.hop = random.Between(1, options.fft_size * random.Pick({1, 1, 1, 3}));
  window = random.Floats(options.fft_size, 0.5f, 1);
  options.custom_window = window.data();
  options.window = static_cast<quern_window>(random.Between(0, 6));
  // Two samples of a symmetric window may both be 0.
  options.symmetric_window = options.fft_size > 2 && options.window_length != 2 && random.Coin();
  options.framing = static_cast<quern_framing>(random.Between(0, 4));
  options.pad_mode = static_cast<quern_pad_mode>(random.Between(0, 3));
  options.sample_type = random.Pick({quern_type_f32, quern_type_f16, quern_type_i16});
  options.i16_scale = random.Pick({0x1p-15f, 1e-4f});
  options.reflect_short_clips = random.Coin();
  const size_t mirrored = options.reflect_short_clips ? 1 : options.fft_size / 2 + 1;
  const size_t least = options.pad_mode == quern_pad_mode_reflect ? mirrored : 0;
  const size_t most = least + options.hop * random.Pick({1, 5, 40});
  options.clip_length = random.Between(0, 3) == 0 ? random.Between(least, most) : 0;
  return {random, random.Between(options.clip_length != 0 ? 0 : least, most), options.sample_type,
          options.i16_scale};
}

}  // namespace quern::test

#endif

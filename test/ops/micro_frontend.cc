#include "quern/micro-frontend.h"

#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <numeric>
#include <vector>

#include "test/references/micro-frontend-pipeline.h"
#include "test/support/every-isa.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

using Samples = std::vector<int16_t>;
using Features = std::vector<uint16_t>;
using Options = quern_micro_frontend_options;

class Frontend {
 public:
  explicit Frontend(const Options& options) : channels_(options.channels) {
    EXPECT_EQ(quern_create_micro_frontend(&options, &op), quern_status_success);
    EXPECT_EQ(quern_create_micro_frontend_stream(op, &stream), quern_status_success);
  }
  Frontend(const Frontend&) = delete;
  Frontend& operator=(const Frontend&) = delete;
  ~Frontend() {
    quern_delete_micro_frontend_stream(stream);
    quern_delete_micro_frontend(op);
  }

  Features Run(const Samples& input, size_t batch = 1, size_t thread_count = 1,
               Guard guard = Guard::kAfter) const {
    const size_t length = input.size() / batch;
    size_t frames = 0;
    size_t size = 0;
    EXPECT_EQ(quern_get_micro_frontend_output_frames(op, length, &frames), quern_status_success);
    EXPECT_EQ(quern_get_micro_frontend_workspace_size(op, batch, length, thread_count, &size),
              quern_status_success);
    const GuardedBuffer<int16_t> samples(input, guard);
    const GuardedBuffer<uint16_t> features(batch * frames * channels_, guard);
    const quern_threads threads = Threads(thread_count);
    EXPECT_EQ(quern_run_micro_frontend(op, batch, length, samples.data(), features.data(),
                                       GuardedBuffer<char>(size, guard).data(), size, &threads),
              quern_status_success);
    return features.ToVector();
  }

  // Pushes chunks of up to `longest` samples, each with exactly the room that it asks for.
  Features Push(const Samples& input, size_t longest) const {
    Random random(longest);
    Features all;
    for (auto at = input.begin(); at != input.end();) {
      const auto size = static_cast<ptrdiff_t>(random.Between(0, longest));
      const Samples chunk(at, at + std::min(size, input.end() - at));
      size_t expected = 0;
      size_t frames = 0;
      EXPECT_EQ(quern_get_micro_frontend_stream_push_count(stream, chunk.size(), &expected),
                quern_status_success);
      Features features(expected * channels_);
      EXPECT_EQ(quern_push_micro_frontend_stream(stream, chunk.size(), chunk.data(), expected,
                                                 features.data(), &frames),
                quern_status_success);
      EXPECT_EQ(frames, expected);
      all.insert(all.end(), features.begin(), features.end());
      at += static_cast<ptrdiff_t>(chunk.size());
    }
    return all;
  }

  quern_micro_frontend* op = nullptr;
  quern_micro_frontend_stream* stream = nullptr;

 private:
  size_t channels_;
};

// Noise whose level changes every `period` samples.
Samples SteppedNoise(size_t length, size_t period) {
  Samples samples(length);
  uint32_t state = 1;
  for (size_t n = 0; n < length; n++) {
    state = 1664525 * state + 1013904223;
    samples[n] =
        static_cast<int16_t>((static_cast<int32_t>(state >> 16) - 32768) >> (n / period * 5 % 16));
  }
  return samples;
}

std::array<Options, 3> NamedOptions() {
  return {quern_default_micro_frontend_options(), quern_micro_speech_micro_frontend_options(),
          quern_microwakeword_micro_frontend_options()};
}

micro::Pipeline<double> PinnedPipeline(const Options& options) {
  micro::Pipeline<double> pipeline(options);
  const auto set = [&](size_t bin, int64_t down, int64_t up) {
    pipeline.bins[bin - 5].down = down;
    pipeline.bins[bin - 5].up = up;
  };
  if (options.channels == 32) {
    set(80, 2137, 1959);
    set(204, 494, 3602);
  } else {
    pipeline.window[17] = 54;
    set(149, 2471, 1625);
    set(221, 1401, 2695);
  }
  return pipeline;
}

// The whole range of every option, though most draws stay near the useful one.
Options RandomOptions(Random& random, size_t longest_ms) {
  Options options = quern_default_micro_frontend_options();
  options.sample_rate = random.Pick<size_t>({1000, 4000, 8000, 11025, 16001, 44100});
  options.window_ms = random.Between(3, longest_ms);
  options.hop_ms = random.Between(options.window_ms / 3, options.window_ms);
  options.channels = random.Between(1, 70);
  const auto rate = static_cast<float>(options.sample_rate);
  options.min_frequency = random.Coin() ? 0 : random.Float(0, rate / 10);
  options.max_frequency = random.Float(rate / 8, rate * 0.499f);
  const size_t correction = std::max(micro::Pipeline<float>(options).correction, 0);
  options.smoothing_bits = random.Between(correction, random.Coin() ? 14 : 27);
  options.even_smoothing = random.Float(0, 1);
  options.odd_smoothing = random.Pick<float>({0, 0.06f, 1});
  options.min_signal_remaining = random.Pick<float>({0, 0.05f, 0.7f, 1});
  options.pcan = random.Coin();
  options.pcan_strength = random.Float(0, 3);
  options.pcan_offset = random.Pick<float>({0, 1, 81});
  options.pcan_gain_bits = random.Between(correction + 12, 31);
  options.log = random.Between(0, 3) != 0;
  options.log_scale_shift = random.Between(0, 10);
  return options;
}

void CheckRandomOptions(int count, size_t longest_ms) {
  Random random(count);
  for (int i = 0; i < count; i++) {
    SCOPED_TRACE(i);
    const Options options = RandomOptions(random, longest_ms);
    const micro::Pipeline<float> pipeline(options);
    const size_t window = pipeline.window.size();
    const Samples input = SteppedNoise(window * 4 + random.Between(0, window), window + 1);
    const Features expected = pipeline.Run(input);
    const Frontend frontend(options);
    ASSERT_EQ(frontend.Run(input, 1, 1, kBothGuards[i % 2]), expected);
    ASSERT_EQ(frontend.Push(input, random.Between(1, 3 * window)), expected);
  }
}

QUERN_EVERY_ISA_SUITE(MicroFrontend);
QUERN_EVERY_ISA_SUITE(MicroFrontendLarge);

TEST_P(MicroFrontend, UpstreamCheckValues) {
  const struct {
    size_t frames;
    uint32_t sum, hash;
    Features first;
  } expected[] = {{98, 1182725, 0x3427F261, {748, 786, 808, 809, 840, 796}},
                  {49, 249557, 0x6D3830CD, {657, 600, 660, 602, 660, 605}},
                  {98, 475692, 0xD0A33386, {657, 600, 660, 602, 660, 605}}};
  for (size_t i = 0; i < 3; i++) {
    const Features features = Frontend(NamedOptions()[i]).Run(SteppedNoise(16000, 1000));
    ASSERT_EQ(features.size(), expected[i].frames * NamedOptions()[i].channels);
    EXPECT_EQ(std::accumulate(features.begin(), features.end(), 0U), expected[i].sum);
    EXPECT_EQ(std::accumulate(features.begin(), features.end(), 0U,
                              [](uint32_t hash, uint16_t value) { return 31 * hash + value; }),
              expected[i].hash);
    EXPECT_EQ(Features(features.begin(), features.begin() + 6), expected[i].first);
  }
}

// Without the logarithm and at full scale, a weight that is off by one shows.
TEST_P(MicroFrontendLarge, PinnedTables) {
  const Samples input = Random().Integers<int16_t>(32000);
  for (Options options : NamedOptions()) {
    for (const bool pcan : {false, true}) {
      options.pcan = pcan;
      options.log = false;
      options.min_signal_remaining = 1;
      EXPECT_EQ(Frontend(options).Run(input), PinnedPipeline(options).Run(input));
    }
  }
}

TEST_P(MicroFrontend, RandomOptions) { CheckRandomOptions(16, 20); }
TEST_P(MicroFrontendLarge, RandomOptions) { CheckRandomOptions(150, 185); }

TEST_P(MicroFrontend, ExtremeSignalsAndShortestInputs) {
  const Options options = quern_microwakeword_micro_frontend_options();
  const Frontend frontend(options);
  const auto pipeline = PinnedPipeline(options);
  for (const size_t length : {0, 1, 479, 480, 639, 640}) {
    for (const int16_t value : {0, INT16_MIN, INT16_MAX}) {
      const Samples input(length, value);
      EXPECT_EQ(frontend.Run(input), pipeline.Run(input)) << length << " of " << value;
    }
  }
}

TEST_P(MicroFrontend, BatchesThreadsAndStreamsAgree) {
  const Frontend frontend(quern_microwakeword_micro_frontend_options());
  const Samples clip = SteppedNoise(2000, 300);
  Samples clips;
  Features expected;
  for (const size_t longest : {1, 160, 2000}) {
    const Features features = frontend.Push(clip, longest);
    EXPECT_EQ(quern_reset_micro_frontend_stream(frontend.stream), quern_status_success);
    clips.insert(clips.end(), clip.begin(), clip.end());
    expected.insert(expected.end(), features.begin(), features.end());
  }
  EXPECT_EQ(frontend.Run(clips, 3, 1), expected);
  EXPECT_EQ(frontend.Run(clips, 3, 2), expected);
}

TEST(MicroFrontendRefusal, Options) {
  quern_micro_frontend* op = nullptr;
  const auto with = [&](auto field, auto value) {
    Options options = quern_microwakeword_micro_frontend_options();
    options.*field = value;
    return quern_create_micro_frontend(&options, &op);
  };
  EXPECT_EQ(with(&Options::struct_size, 8), quern_status_invalid_struct_size);
  EXPECT_EQ(with(&Options::sample_rate, 0), quern_status_invalid_sample_rate);
  EXPECT_EQ(with(&Options::sample_rate, SIZE_MAX), quern_status_invalid_sample_rate);
  for (const size_t ms : {size_t{0}, size_t{513}, size_t{SIZE_MAX} / 16000 + 2}) {
    EXPECT_EQ(with(&Options::window_ms, ms), quern_status_invalid_window);
    EXPECT_EQ(with(&Options::hop_ms, ms), quern_status_invalid_hop);
  }
  EXPECT_EQ(with(&Options::hop_ms, 31), quern_status_invalid_hop);
  EXPECT_EQ(with(&Options::channels, 0), quern_status_invalid_channels);
  EXPECT_EQ(with(&Options::channels, 1025), quern_status_invalid_channels);
  for (const float bad : {-1.0f, 8001.0f, INFINITY, NAN}) {
    EXPECT_EQ(with(&Options::min_frequency, bad), quern_status_invalid_frequency_range);
    EXPECT_EQ(with(&Options::max_frequency, bad), quern_status_invalid_frequency_range);
  }
  for (const float bad : {-1.0f, INFINITY, NAN}) {
    for (const auto field :
         {&Options::even_smoothing, &Options::odd_smoothing, &Options::min_signal_remaining,
          &Options::pcan_strength, &Options::pcan_offset}) {
      EXPECT_EQ(with(field, bad), quern_status_invalid_parameter);
    }
  }
  EXPECT_EQ(with(&Options::smoothing_bits, 2), quern_status_invalid_parameter);
  EXPECT_EQ(with(&Options::smoothing_bits, 32), quern_status_invalid_parameter);
  EXPECT_EQ(with(&Options::pcan_gain_bits, 14), quern_status_invalid_parameter);
  EXPECT_EQ(with(&Options::pcan_gain_bits, 32), quern_status_invalid_parameter);
  EXPECT_EQ(with(&Options::log_scale_shift, 11), quern_status_invalid_parameter);
  EXPECT_EQ(quern_create_micro_frontend(nullptr, &op), quern_status_null_pointer);
  EXPECT_EQ(op, nullptr);
  quern_delete_micro_frontend(nullptr);
  quern_delete_micro_frontend_stream(nullptr);
}

TEST(MicroFrontendRefusal, CallsChangeNothing) {
  const Frontend frontend(quern_default_micro_frontend_options());
  const Samples input = SteppedNoise(600, 100);
  const GuardedBuffer<uint16_t> output(600);
  const auto* aliased = reinterpret_cast<const int16_t*>(output.data());
  std::vector<char> workspace(1 << 14);
  const auto run = [&](size_t batch, size_t length, const int16_t* from, size_t room = 1 << 14) {
    return quern_run_micro_frontend(frontend.op, batch, length, from, output.data(),
                                    workspace.data(), room, nullptr);
  };
  EXPECT_EQ(run(1, SIZE_MAX, input.data()), quern_status_size_overflow);
  EXPECT_EQ(run(SIZE_MAX / 2 + 1, 600, input.data()), quern_status_size_overflow);
  EXPECT_EQ(run(1, 600, input.data(), 100), quern_status_workspace_too_small);
  EXPECT_EQ(run(1, 600, nullptr), quern_status_null_pointer);
  EXPECT_EQ(run(1, 600, aliased), quern_status_buffers_overlap);

  size_t frames = 99;
  const auto push = [&](size_t count, const int16_t* from, size_t room) {
    return quern_push_micro_frontend_stream(frontend.stream, count, from, room, output.data(),
                                            &frames);
  };
  EXPECT_EQ(push(600, input.data(), 1), quern_status_output_too_small);
  EXPECT_EQ(push(600, nullptr, 2), quern_status_null_pointer);
  EXPECT_EQ(push(600, aliased, 2), quern_status_buffers_overlap);
  EXPECT_EQ(push(SIZE_MAX, input.data(), SIZE_MAX), quern_status_size_overflow);
  EXPECT_EQ(frames, 99U);
  EXPECT_EQ(frontend.Push(input, 50), frontend.Run(input));

  size_t left = 99;
  EXPECT_EQ(quern_get_micro_frontend_stream_flush_count(frontend.stream, &left),
            quern_status_success);
  EXPECT_EQ(left, 0U);
  EXPECT_EQ(quern_flush_micro_frontend_stream(frontend.stream, 0, nullptr, &frames),
            quern_status_success);
  EXPECT_EQ(frames, 0U);
  EXPECT_EQ(push(600, input.data(), 9), quern_status_stream_ended);
  EXPECT_TRUE(output.Untouched());
  EXPECT_EQ(quern_reset_micro_frontend_stream(frontend.stream), quern_status_success);
  EXPECT_EQ(frontend.Push(input, 50), frontend.Run(input));
}

}  // namespace
}  // namespace quern::test

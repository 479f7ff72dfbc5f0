#include "quern/resample.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <tuple>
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
using Options = quern_resample_options;
using Operator = std::unique_ptr<quern_resample, decltype(&quern_delete_resample)>;
using Stream = std::unique_ptr<quern_resample_stream, decltype(&quern_delete_resample_stream)>;

Options Rates(size_t input_rate, size_t output_rate, size_t crossings = 10, double beta = 5) {
  Options options = quern_default_resample_options();
  options.input_rate = input_rate;
  options.output_rate = output_rate;
  options.zero_crossings = crossings;
  options.kaiser_beta = beta;
  return options;
}

Operator Create(const Options& options) {
  quern_resample* op = nullptr;
  EXPECT_EQ(quern_create_resample(&options, &op), quern_status_success);
  return {op, quern_delete_resample};
}

Stream CreateStream(const Operator& op) {
  quern_resample_stream* stream = nullptr;
  EXPECT_EQ(quern_create_resample_stream(op.get(), &stream), quern_status_success);
  return {stream, quern_delete_resample_stream};
}

Options High(size_t input_rate, size_t output_rate) {
  return quern_high_quality_resample_options(input_rate, output_rate);
}

size_t Delay(const Operator& op) {
  size_t delay = 0;
  EXPECT_EQ(quern_get_resample_delay(op.get(), &delay), quern_status_success);
  return delay;
}

struct Channels {
  size_t input = 1;
  size_t output = 1;
};

// f32 goes through the calls for f32, and i16 through the typed ones.
constexpr std::tuple kRuns(&quern_run_typed_resample, &quern_run_resample);
constexpr std::tuple kPushes(&quern_push_typed_resample_stream, &quern_push_resample_stream);

template <typename T>
Floats Resample(const Operator& op, const std::vector<T>& input, size_t batch = 1,
                size_t thread_count = 1, Guard guard = Guard::kAfter, Channels channels = {}) {
  const auto run = std::get<std::is_same_v<T, float>>(kRuns);
  const size_t length = input.size() / batch / channels.input;
  size_t output_length = 0;
  size_t size = 0;
  EXPECT_EQ(quern_get_resample_output_length(op.get(), length, &output_length),
            quern_status_success);
  EXPECT_EQ(quern_get_resample_workspace_size(op.get(), batch, length, thread_count, &size),
            quern_status_success);
  const GuardedBuffer<char> workspace(size, guard);
  const GuardedBuffer<float> output(batch * output_length * channels.output, guard);
  const quern_threads threads = Threads(thread_count);
  EXPECT_EQ(run(op.get(), batch, length, GuardedBuffer<T>(input, guard).data(), output.data(),
                workspace.data(), size, &threads),
            quern_status_success);
  return output.ToVector();
}

// Pushes chunks of up to `longest` samples, each with exactly the room that it asks for.
template <typename T>
Floats Streamed(const Stream& stream, const std::vector<T>& input, size_t longest, Random& random,
                Channels channels = {}) {
  const auto push = std::get<std::is_same_v<T, float>>(kPushes);
  Floats all;
  size_t expected = 0;
  size_t count = 0;
  for (size_t at = 0; at < input.size();) {
    const size_t size = std::min(random.Between(0, longest), (input.size() - at) / channels.input);
    EXPECT_EQ(quern_get_resample_stream_push_count(stream.get(), size, &expected),
              quern_status_success);
    Floats output(expected * channels.output, NAN);
    EXPECT_EQ(push(stream.get(), size, &input[at], expected, output.data(), &count),
              quern_status_success);
    EXPECT_EQ(count, expected);
    all.insert(all.end(), output.begin(), output.end());
    at += size * channels.input;
  }
  EXPECT_EQ(quern_get_resample_stream_flush_count(stream.get(), &expected), quern_status_success);
  const GuardedBuffer<float> rest(expected * channels.output);
  EXPECT_EQ(quern_flush_resample_stream(stream.get(), expected, rest.data(), &count),
            quern_status_success);
  EXPECT_EQ(count, expected);
  all.insert(all.end(), rest.begin(), rest.end());
  return all;
}

// The mean of e^(x·cos θ), on which the midpoint rule converges at once. libc++ has no
// cyl_bessel_i.
double BesselI0(double x) {
  constexpr int kPoints = 48;
  static const auto cosines = [] {
    std::array<double, kPoints> values{};
    for (int i = 0; i < kPoints; i++) {
      values[i] = std::cos(M_PI * (i + 0.5) / kPoints);
    }
    return values;
  }();
  double sum = 0;
  for (const double cosine : cosines) {
    sum += std::exp(x * cosine);
  }
  return sum / kPoints;
}

// The header's formula, in double.
std::vector<double> Reference(const Options& options, const Floats& input) {
  const size_t divisor = std::gcd(options.input_rate, options.output_rate);
  const size_t up = options.output_rate / divisor;
  const size_t down = options.input_rate / divisor;
  const bool high = options.quality == quern_resample_quality_high;
  const size_t crossings = high ? 80 : options.zero_crossings;
  const size_t reach = crossings * std::max(up, down);
  std::vector<double> h(2 * reach + 1);
  for (size_t i = 0; i <= reach; i++) {
    const double x = static_cast<double>(i) / static_cast<double>(reach) - 1;
    const double angle = M_PI * x * static_cast<double>(crossings) * (high ? 0.948 : 1);
    h[i] = h[2 * reach - i] = (i == reach ? 1 : std::sin(angle) / angle) *
                              BesselI0((high ? 13 : options.kaiser_beta) * std::sqrt(1 - x * x));
  }
  const double gain = static_cast<double>(up) / std::accumulate(h.begin(), h.end(), 0.0);
  std::vector<double> output((input.size() * up + down - 1) / down);
  for (size_t j = 0; j < output.size(); j++) {
    const size_t first = j * down > reach ? (j * down - reach) / up : 0;
    for (size_t i = first; i < input.size() && i * up <= j * down + reach; i++) {
      if (const size_t at = j * down + reach - i * up; at < h.size()) {
        output[j] += gain * h[at] * input[i];
      }
    }
  }
  return output;
}

void CheckAgainstDefinition(const Options& options, size_t length, Random& random) {
  SCOPED_TRACE(testing::Message() << length << " samples from " << options.input_rate << " to "
                                  << options.output_rate << ", " << options.zero_crossings);
  const Operator op = Create(options);
  const Floats input = random.Floats(length);
  const Floats output = Resample(op, input);
  const std::vector<double> expected = Reference(options, input);
  ASSERT_EQ(output.size(), expected.size());
  const double bound = options.quality == quern_resample_quality_high ? 4e-6 : 1e-6;
  for (size_t j = 0; j < output.size(); j++) {
    ASSERT_NEAR(output[j], expected[j], bound) << "at " << j;
  }
  EXPECT_EQ(Resample(op, input, 1, 1, Guard::kBefore), output);
  const Stream stream = CreateStream(op);
  for (const size_t longest : {size_t{1}, length}) {
    EXPECT_EQ(Streamed(stream, input, longest, random), output);
    EXPECT_EQ(quern_reset_resample_stream(stream.get()), quern_status_success);
  }
}

QUERN_EVERY_ISA_SUITE(Resampler);
QUERN_EVERY_ISA_SUITE(ResamplerLarge);

TEST_P(Resampler, CommonRates) {
  Random random;
  for (const size_t rate : {48000, 44100, 8000, 24000, 192000}) {
    CheckAgainstDefinition(Rates(rate, 16000), 600, random);
  }
}

TEST_P(Resampler, ShortestInputs) {
  Random random;
  for (const size_t length : {0, 1, 2, 3, 29, 30, 31, 59, 60, 61, 62}) {
    CheckAgainstDefinition(Rates(3, 1), length, random);
    CheckAgainstDefinition(Rates(2, 3), length, random);
  }
}

TEST_P(Resampler, RandomOptions) {
  Random random;
  for (int i = 0; i < 40; i++) {
    CheckAgainstDefinition(Rates(random.Between(1, 12), random.Between(1, 12),
                                 random.Between(1, 14), random.Float(0, 20)),
                           random.Between(1, 150), random);
  }
}

TEST_P(ResamplerLarge, ExtremeOptions) {
  Random random;
  CheckAgainstDefinition(Rates(QUERN_MAX_RESAMPLE_RATIO, 1, 1), 30000, random);
  CheckAgainstDefinition(Rates(1, QUERN_MAX_RESAMPLE_RATIO, 1), 5, random);
  CheckAgainstDefinition(Rates(44101, 16000, 1), 3000, random);
  CheckAgainstDefinition(Rates(5, 3, 64, 50), 3000, random);
}

TEST_P(Resampler, HighQuality) {
  Random random;
  CheckAgainstDefinition(High(3, 1), 2500, random);
  CheckAgainstDefinition(High(5, 7), 900, random);
  CheckAgainstDefinition(High(1, 2), 1, random);
}

TEST_P(ResamplerLarge, HighQualityAtOtherRates) {
  Random random;
  CheckAgainstDefinition(High(44100, 16000), 9000, random);
  CheckAgainstDefinition(High(44100, 48000), 5000, random);
  CheckAgainstDefinition(High(22000, 16000), 2000, random);
  CheckAgainstDefinition(High(1, 24), 500, random);
  // These are too long for blocks.
  CheckAgainstDefinition(High(521, 513), 500, random);
  CheckAgainstDefinition(High(600, 1), 30000, random);
}

TEST_P(Resampler, AStreamHoldsBackUpToItsDelay) {
  for (const Options& options : {Rates(3, 1), Rates(2, 3), High(3, 2), Rates(1, 1)}) {
    const Operator op = Create(options);
    const Stream stream = CreateStream(op);
    size_t most = 0;
    for (size_t length = 0; length < 1000; length++) {
      size_t due = 0;
      size_t given = 0;
      ASSERT_EQ(quern_get_resample_output_length(op.get(), length, &due), quern_status_success);
      ASSERT_EQ(quern_get_resample_stream_push_count(stream.get(), length, &given),
                quern_status_success);
      most = std::max(most, due - given);
    }
    EXPECT_EQ(most, Delay(op));
  }
}

// Each channel, or the mean of all, gives the bits that it would give alone.
template <typename T>
void CheckInterleaved(Options options, size_t channels, bool mix_down, size_t length) {
  SCOPED_TRACE(testing::Message() << channels << " channels, mixed: " << mix_down);
  Random random;
  const Floats values = random.Floats(length * channels, -32768, 32767);
  const std::vector<T> input(values.begin(), values.end());
  const Channels counts = {channels, mix_down ? 1 : channels};
  const size_t summed = mix_down ? channels : 1;
  const float scale = (std::is_same_v<T, float> ? 1 : 0.25f) / static_cast<float>(summed);
  const Operator mono = Create(options);
  Floats expected;
  for (size_t channel = 0; channel < counts.output; channel++) {
    Floats alone(length);
    for (size_t i = 0; i < length; i++) {
      const T* first = &input[i * channels + channel];
      alone[i] = std::accumulate(first, first + summed, 0.0f) * scale;
    }
    const Floats output = Resample(mono, alone);
    expected.resize(output.size() * counts.output);
    for (size_t j = 0; j < output.size(); j++) {
      expected[j * counts.output + channel] = output[j];
    }
  }
  options.sample_type = std::is_same_v<T, float> ? quern_type_f32 : quern_type_i16;
  options.i16_scale = 0.25f;
  options.channels = channels;
  options.mix_down = mix_down;
  const Operator op = Create(options);
  EXPECT_EQ(Resample(op, input, 1, 2, Guard::kAfter, counts), expected);
  EXPECT_EQ(Streamed(CreateStream(op), input, 700, random, counts), expected);
}

TEST_P(Resampler, InterleavedChannels) {
  CheckInterleaved<int16_t>(High(3, 1), 2, true, 1500);
  CheckInterleaved<float>(High(2, 1), 2, false, 900);
  CheckInterleaved<int16_t>(Rates(2, 3, 2), 3, false, 2800);
  CheckInterleaved<float>(Rates(3, 2, 2), 6, true, 200);
  CheckInterleaved<int16_t>(Rates(1, 1), 1, false, 100);
  CheckInterleaved<float>(Rates(1, 1), 2, false, 1100);
}

TEST_P(Resampler, BatchesThreadsAndLongStreamsAgree) {
  Random random;
  const Operator op = Create(Rates(5, 9, 3));
  const Floats signal = random.Floats(4700);
  const Floats once = Streamed(CreateStream(op), signal, 3000, random);
  Floats input(signal.size());
  Floats expected(once.size());
  input.insert(input.end(), signal.begin(), signal.end());
  expected.insert(expected.end(), once.begin(), once.end());
  EXPECT_EQ(Resample(op, input, 2, 3), expected);
}

TEST_P(Resampler, EqualRatesCopy) {
  Random random;
  const Operator op = Create(Rates(16000, 16000));
  Floats input = random.Floats(3000);
  input[7] = INFINITY;
  EXPECT_EQ(Resample(op, input), input);
  EXPECT_EQ(Streamed(CreateStream(op), input, 100, random), input);
}

TEST_P(Resampler, NanSpoilsOnlyItsWindows) {
  Floats input(300, 1);
  input[150] = NAN;
  const Floats output = Resample(Create(Rates(48000, 16000)), input);
  for (size_t j = 0; j < output.size(); j++) {
    EXPECT_EQ(std::isnan(output[j]), j >= 40 && j <= 60) << j;
  }
}

TEST_P(Resampler, NanSpoilsOnlyItsBlocks) {
  const Operator op = Create(High(1, 2));
  Floats input(2000, 1);
  input[1000] = NAN;
  const Floats output = Resample(op, input);
  EXPECT_TRUE(std::isnan(output[2000]));
  for (size_t j = 0; j < output.size(); j++) {
    EXPECT_TRUE(!std::isnan(output[j]) || (j + 2 * Delay(op) > 2000 && j < 2000 + 2 * Delay(op)))
        << j;
  }
}

TEST(ResamplerRefusal, QualityAndFormat) {
  quern_resample* op = nullptr;
  const auto create_with = [&](auto Options::*field, auto value) {
    Options options = High(3, 1);
    options.*field = value;
    return quern_create_resample(&options, &op);
  };
  EXPECT_EQ(create_with(&Options::zero_crossings, 32), quern_status_invalid_parameter);
  EXPECT_EQ(create_with(&Options::kaiser_beta, 9), quern_status_invalid_parameter);
  EXPECT_EQ(create_with(&Options::sample_type, quern_type_u8), quern_status_invalid_type);
  EXPECT_EQ(create_with(&Options::i16_scale, NAN), quern_status_invalid_scale);
  EXPECT_EQ(create_with(&Options::channels, 0), quern_status_invalid_channels);
  EXPECT_EQ(create_with(&Options::channels, 1025), quern_status_invalid_channels);
  EXPECT_EQ(op, nullptr);

  ASSERT_EQ(create_with(&Options::sample_type, quern_type_i16), quern_status_success);
  const Operator for_i16(op, quern_delete_resample);
  size_t count = 0;
  EXPECT_EQ(quern_run_resample(op, 0, 0, nullptr, nullptr, nullptr, 0, nullptr),
            quern_status_invalid_type);
  EXPECT_EQ(quern_push_resample_stream(CreateStream(for_i16).get(), 0, nullptr, 0, nullptr, &count),
            quern_status_invalid_type);
}

TEST(ResamplerRefusal, Options) {
  quern_resample* op = nullptr;
  const auto create = [&](const Options& options) { return quern_create_resample(&options, &op); };
  for (const Options& options : {Rates(0, 1), Rates(1, 0), Rates(4097, 1), Rates(1, 4097),
                                 Rates(524289, 524288), Rates(SIZE_MAX, SIZE_MAX - 1)}) {
    EXPECT_EQ(create(options), quern_status_invalid_sample_rate);
  }
  for (const Options& options : {Rates(3, 1, 0), Rates(3, 1, 65), Rates(3, 1, 10, -1),
                                 Rates(3, 1, 10, 51), Rates(3, 1, 10, NAN)}) {
    EXPECT_EQ(create(options), quern_status_invalid_parameter);
  }
  Options options = Rates(3, 1);
  EXPECT_EQ(quern_create_resample(&options, nullptr), quern_status_null_pointer);
  options.struct_size++;
  EXPECT_EQ(create(options), quern_status_invalid_struct_size);
  EXPECT_EQ(op, nullptr);
  quern_delete_resample(nullptr);
  quern_delete_resample_stream(nullptr);
}

TEST(ResamplerRefusal, Runs) {
  const Operator op = Create(Rates(1, 2));
  const Floats input(4);
  const GuardedBuffer<float> output(8);
  std::vector<char> workspace(1024);
  const auto run = [&](size_t batch, size_t length, const float* from, size_t room) {
    return quern_run_resample(op.get(), batch, length, from, output.data(), workspace.data(), room,
                              nullptr);
  };
  EXPECT_EQ(run(1, SIZE_MAX / 2 + 1, input.data(), 1024), quern_status_size_overflow);
  EXPECT_EQ(run(1, QUERN_MAX_BUFFER_SIZE / 4, input.data(), 1024), quern_status_size_overflow);
  EXPECT_EQ(run(SIZE_MAX / 4 + 1, 4, input.data(), 1024), quern_status_size_overflow);
  EXPECT_EQ(run(1, 4, input.data(), 8), quern_status_workspace_too_small);
  EXPECT_EQ(run(1, 4, nullptr, 1024), quern_status_null_pointer);
  EXPECT_EQ(run(1, 4, output.data() + 4, 1024), quern_status_buffers_overlap);
  EXPECT_EQ(run(SIZE_MAX, 0, nullptr, 0), quern_status_success);
  EXPECT_TRUE(output.Untouched());
}

TEST(ResamplerRefusal, StreamsKeepTheirState) {
  Random random;
  const Operator op = Create(Rates(3, 1));
  const Stream stream = CreateStream(op);
  const Floats input = random.Floats(60);
  const GuardedBuffer<float> output(60);
  size_t count = 99;
  const auto push = [&](size_t size, const float* from, size_t room) {
    return quern_push_resample_stream(stream.get(), size, from, room, output.data(), &count);
  };
  EXPECT_EQ(push(60, input.data(), 9), quern_status_output_too_small);
  EXPECT_EQ(push(60, nullptr, 10), quern_status_null_pointer);
  EXPECT_EQ(push(60, output.data(), 10), quern_status_buffers_overlap);
  EXPECT_EQ(push(SIZE_MAX, input.data(), SIZE_MAX), quern_status_size_overflow);
  EXPECT_EQ(quern_flush_resample_stream(stream.get(), 0, nullptr, nullptr),
            quern_status_null_pointer);
  EXPECT_EQ(Streamed(stream, input, 7, random), Resample(op, input));
  EXPECT_EQ(push(60, input.data(), 60), quern_status_stream_ended);
  EXPECT_EQ(quern_flush_resample_stream(stream.get(), 60, output.data(), &count),
            quern_status_stream_ended);
  EXPECT_EQ(quern_reset_resample_stream(nullptr), quern_status_null_pointer);
  EXPECT_EQ(count, 99U);
  EXPECT_TRUE(output.Untouched());
}

}  // namespace
}  // namespace quern::test

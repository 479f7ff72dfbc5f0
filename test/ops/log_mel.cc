#include <gtest/gtest.h>

#include "src/ops/audio/log-mel.h"
#include "test/references/spectrum.h"
#include "test/support/every-isa.h"
#include "test/support/spectrogram-tester.h"

namespace quern::test {
namespace {

using LogMel = SpectrogramTester<LogMelCalls>;

quern_log_mel_options UnpaddedWhisper() {
  quern_log_mel_options options = quern_whisper_log_mel_options(80);
  options.clip_length = 0;
  return options;
}

// Energies are compared, because a logarithm magnifies the error of the weakest without bound.
reference::Doubles EnergiesOf(const quern_log_mel_options& options,
                              const std::vector<float>& features) {
  const double decade = options.logarithm == quern_logarithm_natural  ? std::log(10)
                        : options.logarithm == quern_logarithm_base10 ? 1
                        : options.spectrum == quern_spectrum_power    ? 10
                                                                      : 20;
  reference::Doubles energies;
  for (const double x : features) {
    energies.push_back(options.logarithm == quern_logarithm_none ? x : std::pow(10, x / decade));
  }
  return energies;
}

void Check(const quern_log_mel_options& options, const Clip& clip, size_t max_chunk,
           const quern_f32_mel_config* mel = quern_get_f32_mel_config()) {
  quern_log_mel* op = nullptr;
  ASSERT_EQ(quern_create_log_mel_with(mel, &options, &op), quern_status_success);
  const LogMel log_mel(options, {op, quern_delete_log_mel});
  const reference::Doubles expected = reference::MelEnergies(options, clip.values);
  EXPECT_LE(PeakRelativeError(EnergiesOf(options, log_mel.Run(clip)), expected), 1e-5);
  EXPECT_LE(PeakRelativeError(EnergiesOf(options, log_mel.Stream(clip, max_chunk)), expected),
            1e-5);
  Random random(clip.values.size());
  log_mel.CheckBatch(random, clip);
}

void CheckRandom(uint64_t seed, const quern_f32_mel_config* mel = quern_get_f32_mel_config()) {
  SCOPED_TRACE(seed);
  Random random(seed);
  quern_log_mel_options options = quern_default_log_mel_options();
  std::vector<float> window;
  const Clip clip = RandomizeFraming(random, options, window);
  options.spectrum = random.Pick({quern_spectrum_power, quern_spectrum_magnitude});
  options.mel_count = random.Between(1, 35);
  options.sample_rate = random.Pick({8000, 16000, 44101});
  options.min_frequency = random.Pick({0.0f, 20.0f, 1100.0f});
  options.max_frequency = random.Pick({0.0f, -400.0f, 3900.0f, 9000.0f});
  options.filters_may_pass_nyquist = options.max_frequency > 4000;
  options.mel_scale = static_cast<quern_mel_scale>(random.Between(0, 2));
  options.mel_norm = static_cast<quern_mel_norm>(random.Between(0, 1));
  options.remove_mean = random.Coin();
  options.preemphasis = random.Pick({0.0f, 0.97f});
  options.logarithm = static_cast<quern_logarithm>(random.Between(0, 3));
  options.log_offset = random.Pick({0.0f, 1e-3f});
  options.log_floor = random.Pick({1e-4f, 1e-2f});
  options.layout = static_cast<quern_mel_layout>(random.Between(0, 1));
  Check(options, clip, random.Pick({1, 30, 9000}), mel);
}

std::vector<float> Clamped(std::vector<float> features) {
  QUERN_EXPECT_OK(quern_clamp_whisper_log_mel(features.size(), features.data(), features.data()));
  return features;
}

QUERN_EVERY_ISA_SUITE(Mel);
QUERN_EVERY_ISA_SUITE(MelLarge);

TEST_P(Mel, RandomOptions) {
  for (uint64_t seed = 0; seed < 40; seed++) {
    CheckRandom(seed);
  }
}

TEST_P(MelLarge, RandomOptions) {
  for (uint64_t seed = 40; seed < 600; seed++) {
    CheckRandom(seed);
  }
}

TEST_P(Mel, FiltersMayComeFromAnotherIsa) {
  for (size_t i = 0; quern_list_f32_mel_config(i) != nullptr; i++) {
    for (uint64_t seed = 0; seed < 10; seed++) {
      CheckRandom(seed, quern_list_f32_mel_config(i));
    }
  }
}

TEST_P(Mel, Presets) {
  const Clip clip = Random().Floats(2900);
  Check(UnpaddedWhisper(), clip, 1);
  Check(quern_kaldi_log_mel_options(16000, 80), clip, 500);
}

TEST_P(MelLarge, PresetsOnAnyThreads) {
  const Clip clip = Random().Floats(40000);
  for (const quern_log_mel_options& options :
       {quern_whisper_log_mel_options(128), quern_kaldi_log_mel_options(44100, 23),
        quern_librosa_log_mel_options(22050)}) {
    const LogMel log_mel(options);
    EXPECT_EQ(log_mel.Run(clip, 3), log_mel.Run(clip));
  }
  Check(quern_librosa_log_mel_options(22050), clip, 3000);
}

TEST_P(Mel, FrameCountsOfThePresets) {
  const auto frames = [](const quern_log_mel_options& options, size_t samples) {
    size_t count = 0;
    QUERN_EXPECT_OK(quern_get_log_mel_output_frames(LogMel(options).op(), samples, &count));
    return count;
  };
  EXPECT_EQ(frames(UnpaddedWhisper(), 160000), 1000);
  EXPECT_EQ(frames(quern_whisper_log_mel_options(80), 999999), 3000);
  quern_log_mel_options kaldi = quern_kaldi_log_mel_options(16000, 80);
  EXPECT_EQ(frames(kaldi, 16000), 98);
  EXPECT_EQ(frames(kaldi, 399), 0);
  kaldi.framing = quern_framing_kaldi_keep_edges;
  EXPECT_EQ(frames(kaldi, 16000), 100);
}

TEST_P(Mel, SilenceIsExact) {
  const Clip silence = std::vector<float>(17 * 160);
  EXPECT_EQ(Clamped(LogMel(UnpaddedWhisper()).Run(silence)), std::vector<float>(17 * 80, -1.5f));
  const LogMel kaldi(quern_kaldi_log_mel_options(16000, 23));
  EXPECT_EQ(kaldi.Run(silence), std::vector<float>(15 * 23, -15.942385f));
  // Its mean is all that a constant signal has.
  EXPECT_EQ(kaldi.Run(std::vector<float>(400, 12345)), std::vector<float>(23, -15.942385f));
}

// whisper.cpp once mirrored past the end of audio as short as these.
TEST_P(Mel, ShortestWhisperClips) {
  const LogMel padded(quern_whisper_log_mel_options(80));
  const LogMel unpadded(UnpaddedWhisper());
  for (const size_t count : {0, 4, 200, 201}) {
    const Clip clip = Random().Floats(count);
    const std::vector<float> features = padded.Run(clip);
    EXPECT_EQ(features.size(), 80 * 3000);
    EXPECT_TRUE(std::all_of(features.begin(), features.end(),
                            [](float x) { return (BitsOf(x) >> 23 & 0xFF) != 0xFF; }));
    if (count > 200) {
      EXPECT_EQ(unpadded.Run(clip).size(), 80);
      continue;
    }
    size_t frames = 0;
    EXPECT_EQ(
        quern_run_log_mel(unpadded.op(), count, clip.bytes.data(), nullptr, nullptr, 0, nullptr),
        quern_status_input_too_small);
    const auto stream = CreateStream<LogMelCalls>(unpadded.op());
    QUERN_EXPECT_OK(
        quern_push_log_mel_stream(stream.get(), count, clip.bytes.data(), 0, nullptr, &frames));
    EXPECT_EQ(quern_flush_log_mel_stream(stream.get(), 0, nullptr, &frames),
              quern_status_input_too_small);
  }
}

// kaldifeat once failed on a filter that holds no bin.
TEST_P(Mel, EmptyFilterGivesTheFloor) {
  const quern_log_mel_options options = quern_kaldi_log_mel_options(8000, 128);
  const std::vector<reference::Doubles> weights = reference::MelWeights(options);
  const std::vector<float> features = LogMel(options).Run(Random().Floats(1480, -3e4f, 3e4f));
  ASSERT_EQ(features.size(), 17 * 128);
  size_t empty_count = 0;
  for (size_t i = 0; i < features.size(); i++) {
    const bool is_empty = weights[i % 128] == reference::Doubles(129);
    empty_count += is_empty ? 1 : 0;
    ASSERT_EQ(features[i] == -15.942385f, is_empty) << i;
  }
  EXPECT_GT(empty_count, 0);
}

TEST_P(Mel, BadSampleSpoilsOnlyItsFrames) {
  const LogMel whisper(UnpaddedWhisper());
  std::vector<float> samples = Random().Floats(17 * 160);
  const std::vector<float> clean = Clamped(whisper.Run(samples));
  for (const float bad : {NAN, INFINITY}) {
    // Frames 4 to 6 start with, hold and end with these.
    samples[760] = samples[839] = bad;
    for (const auto& features : {whisper.Run(samples), whisper.Stream(samples, 100)}) {
      const std::vector<float> clamped = Clamped(features);
      for (size_t i = 0; i < clean.size(); i++) {
        const bool holds_it = i / 80 >= 4 && i / 80 <= 6;
        ASSERT_TRUE(holds_it ? !std::isfinite(clamped[i]) : std::abs(clamped[i] - clean[i]) < 1e-4)
            << i;
      }
    }
  }
}

TEST_P(Mel, Clamps) {
  EXPECT_EQ(Clamped({2, -10, -6, 0}), (std::vector<float>{1.5f, -0.5f, -0.5f, 1}));
  const std::vector<float> decibels = {-100, 10, -69};
  std::vector<float> y(3);
  QUERN_EXPECT_OK(quern_clamp_log_mel(3, decibels.data(), 80, y.data()));
  EXPECT_EQ(y, (std::vector<float>{-70, 10, -69}));
  QUERN_EXPECT_OK(quern_clamp_log_mel(0, nullptr, 80, nullptr));
  EXPECT_EQ(quern_clamp_log_mel(3, nullptr, 80, y.data()), quern_status_null_pointer);
  EXPECT_EQ(quern_clamp_log_mel(3, y.data(), -1, y.data()), quern_status_invalid_parameter);
  EXPECT_EQ(quern_clamp_log_mel(2, y.data(), 8, &y[1]), quern_status_buffers_overlap);
  EXPECT_EQ(quern_clamp_log_mel(SIZE_MAX / 2, y.data(), 8, y.data()), quern_status_size_overflow);
}

std::vector<float> Tone(size_t count, double amplitude) {
  std::vector<float> samples(count);
  for (size_t n = 0; n < count; n++) {
    samples[n] = static_cast<float>(amplitude * std::sin(0.3 * static_cast<double>(n)));
  }
  return samples;
}

// Filter 20 of the first frame of a tone.
template <typename Change>
float KaldiFeature(Change change,
                   quern_log_mel_options options = quern_kaldi_fbank_log_mel_options(16000, 80)) {
  change(options);
  return LogMel(options).Run(Tone(1600, 1e4)).at(20);
}

// The values are those of kaldi-native-fbank 1.23.0.
TEST(MelPresets, KaldiWithOneOptionChanged) {
  EXPECT_NEAR(KaldiFeature([](auto&) {}), 16.5005, 2e-3);
  EXPECT_NEAR(KaldiFeature([](auto& o) { o.window = quern_window_hamming; }), 15.5871, 2e-3);
  EXPECT_NEAR(KaldiFeature([](auto& o) { o.window = quern_window_hann; }), 17.3054, 2e-3);
  EXPECT_NEAR(KaldiFeature([](auto& o) { o.window = quern_window_blackman; }), 20.2553, 2e-3);
  EXPECT_NEAR(KaldiFeature([](auto& o) { o.window = quern_window_sine; }), 20.0529, 2e-3);
  EXPECT_NEAR(KaldiFeature([](auto& o) { o.window_length = 256, o.mel_count = 40; }), 5.4411, 2e-3);
  EXPECT_NEAR(KaldiFeature([](auto& o) { o.window_length = 1600; }), 15.5406, 2e-3);
  EXPECT_NEAR(KaldiFeature([](auto& o) { o.fft_size = 400; }), 18.2909, 2e-3);

  quern_log_mel_options options = quern_kaldi_fbank_log_mel_options(16000, 23);
  options.logarithm = quern_logarithm_none;
  EXPECT_EQ(LogMel(options).Run(std::vector<float>(400)), std::vector<float>(23));
}

// Its struct ends at `layout`, and whatever follows is not its own.
TEST(MelPresets, ProgramOfTheFirstReleaseKeepsItsResults) {
  const quern_log_mel_options filled = quern_kaldi_log_mel_options(16000, 80);
  EXPECT_EQ(filled.fft_size, 512);
  const auto hamming = [](auto& o) {
    o.struct_size = offsetof(quern_log_mel_options, symmetric_window);
    o.window = quern_window_hamming;
  };
  EXPECT_NEAR(KaldiFeature(hamming, filled), 15.384, 2e-3);
}

// The values are those of transformers 5.27.1, for filter 10 of frame 5.
TEST(MelPresets, WhisperAtOtherRates) {
  for (const auto& [rate, expected] : {std::pair<size_t, double>{8000, 1.369174},
                                       {11025, 0.116086},
                                       {16000, -0.469329},
                                       {48000, -0.676458}}) {
    quern_log_mel_options options = quern_whisper_log_mel_options_for_rate(rate, 80);
    EXPECT_EQ(options.clip_length, 30 * rate);
    options.clip_length = 0;
    EXPECT_NEAR(Clamped(LogMel(options).Run(Tone(1600, 0.5))).at(5 * 80 + 10), expected, 1e-4);
  }
}

TEST(MelStreamLarge, WhisperCountsWhatFollowsThirtySeconds) {
  const auto op = CreateOp<LogMelCalls>(quern_whisper_log_mel_options(80));
  const auto stream = CreateStream<LogMelCalls>(op.get());
  StreamThrough<LogMelCalls>(stream.get(), std::vector<float>(40 * 16000), 1, 80, 16000,
                             [](const auto&) {});
  uint64_t dropped = 0;
  QUERN_EXPECT_OK(quern_get_log_mel_stream_dropped_count(stream.get(), &dropped));
  EXPECT_EQ(dropped, 10 * 16000);
}

TEST(MelArguments, CreateRefusals) {
  const auto refusal = [](auto change) { return Refusal<LogMelCalls>(UnpaddedWhisper(), change); };
  EXPECT_EQ(refusal([](auto& o) { o.struct_size = 8; }), quern_status_invalid_struct_size);
  EXPECT_EQ(refusal([](auto& o) { o.fft_size = 0; }), quern_status_unsupported_fft_size);
  EXPECT_EQ(refusal([](auto& o) { o.mel_count = 0; }), quern_status_invalid_channels);
  EXPECT_EQ(refusal([](auto& o) { o.mel_count = QUERN_MAX_MEL_COUNT + 1; }),
            quern_status_invalid_channels);
  EXPECT_EQ(refusal([](auto& o) { o.sample_rate = 0; }), quern_status_invalid_sample_rate);
  for (const float edge : {8001.0f, -8000.0f, NAN}) {
    EXPECT_EQ(refusal([=](auto& o) { o.min_frequency = edge; }),
              quern_status_invalid_frequency_range);
    EXPECT_EQ(refusal([=](auto& o) { o.max_frequency = edge; }),
              quern_status_invalid_frequency_range);
  }
  EXPECT_EQ(refusal([](auto& o) { o.filters_may_pass_nyquist = true, o.max_frequency = INFINITY; }),
            quern_status_invalid_frequency_range);
  for (const float bad : {-1.0f, INFINITY, NAN}) {
    EXPECT_EQ(refusal([=](auto& o) { o.preemphasis = bad; }), quern_status_invalid_parameter);
    EXPECT_EQ(refusal([=](auto& o) { o.log_offset = bad; }), quern_status_invalid_parameter);
    EXPECT_EQ(refusal([=](auto& o) { o.log_floor = bad; }), quern_status_invalid_parameter);
  }
  const auto spoil = [](auto& field) { std::memset(&field, 1, sizeof field); };
  EXPECT_EQ(refusal([](auto& o) { o.spectrum = quern_spectrum_complex; }),
            quern_status_invalid_enum);
  EXPECT_EQ(refusal([=](auto& o) { spoil(o.mel_scale); }), quern_status_invalid_enum);
  EXPECT_EQ(refusal([=](auto& o) { spoil(o.mel_norm); }), quern_status_invalid_enum);
  EXPECT_EQ(refusal([=](auto& o) { spoil(o.logarithm); }), quern_status_invalid_enum);
  EXPECT_EQ(refusal([=](auto& o) { spoil(o.layout); }), quern_status_invalid_enum);
  quern_delete_log_mel(nullptr);
}

}  // namespace
}  // namespace quern::test

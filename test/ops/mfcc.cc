#include "quern/mfcc.h"

#include <gtest/gtest.h>

#include "test/references/spectrum.h"
#include "test/support/every-isa.h"
#include "test/support/spectrogram-tester.h"

namespace quern::test {
namespace {

struct MfccCalls {
  QUERN_STREAM_CALLS(mfcc);
  // Both sets of options, by value.
  struct Options : quern_log_mel_options {
    quern_mfcc_options cepstrum;
  };
  static constexpr auto get_frames = quern_get_mfcc_output_frames;
  static constexpr auto run_batch = quern_run_mfcc_batch;
  static size_t FrameValues(const Options& options) { return options.cepstrum.coefficient_count; }
  static bool IsFrameMajor(const Options& options) { return LogMelCalls::IsFrameMajor(options); }
};

using Options = MfccCalls::Options;

quern_status Create(const Options& options, quern_mfcc** op) {
  quern_mfcc_options cepstrum = options.cepstrum;
  cepstrum.log_mel = &options;
  return quern_create_mfcc(&cepstrum, op);
}

SpectrogramTester<MfccCalls> Mfcc(const Options& options) {
  quern_mfcc* op = nullptr;
  QUERN_EXPECT_OK(Create(options, &op));
  return {options, {op, quern_delete_mfcc}};
}

Options Kaldi() {
  return {quern_kaldi_fbank_log_mel_options(16000, 23), quern_kaldi_mfcc_options(nullptr)};
}

Options Librosa() {
  return {quern_librosa_decibel_log_mel_options(22050), quern_librosa_mfcc_options(nullptr)};
}

void CheckRandom(uint64_t seed) {
  SCOPED_TRACE(seed);
  Random random(seed);
  Options options = {quern_default_log_mel_options(), quern_default_mfcc_options()};
  std::vector<float> window;
  const Clip clip = RandomizeFraming(random, options, window);
  options.mel_count = random.Between(1, 35);
  options.mel_norm = quern_mel_norm_peak;
  options.remove_mean = random.Coin();
  options.preemphasis = random.Pick({0.0f, 0.97f});
  // A logarithm magnifies the error of weak features.
  options.log_offset = 0.1f;
  options.layout = static_cast<quern_mel_layout>(random.Between(0, 1));
  quern_mfcc_options& cepstrum = options.cepstrum;
  cepstrum.coefficient_count = random.Between(1, options.mel_count);
  cepstrum.lifter = random.Pick({0.0f, 3.5f, 22.0f});
  cepstrum.lifter_counts_from_one = random.Coin();
  cepstrum.htk_order = random.Coin();
  const bool clamps = random.Between(0, 2) == 0;
  cepstrum.clamp_range = clamps ? 1.5f : INFINITY;
  cepstrum.energy = static_cast<quern_mfcc_energy>(clamps ? 0 : random.Between(0, 2));
  cepstrum.energy_floor = random.Pick({0.01f, 3.0f});

  const auto mfcc = Mfcc(options);
  const reference::Doubles expected = reference::Mfcc(options, cepstrum, clip.values);
  EXPECT_LE(PeakRelativeError(mfcc.Run(clip), expected), 2e-5);
  if (!clamps) {
    EXPECT_LE(PeakRelativeError(mfcc.Stream(clip, random.Pick({1, 30, 9000})), expected), 2e-5);
  }
  mfcc.CheckBatch(random, clip);
}

QUERN_EVERY_ISA_SUITE(Cepstrum);
QUERN_EVERY_ISA_SUITE(CepstrumLarge);

TEST_P(Cepstrum, RandomOptions) {
  for (uint64_t seed = 0; seed < 20; seed++) {
    CheckRandom(seed);
  }
}

TEST_P(CepstrumLarge, RandomOptions) {
  for (uint64_t seed = 20; seed < 200; seed++) {
    CheckRandom(seed);
  }
}

TEST_P(CepstrumLarge, PresetsOnAnyThreads) {
  const Clip clip = Random().Floats(150000);
  for (const Options& options : {Kaldi(), Librosa()}) {
    EXPECT_EQ(Mfcc(options).Run(clip, 3), Mfcc(options).Run(clip));
  }
}

TEST_P(Cepstrum, SilenceHasOnlyItsFirstCoefficient) {
  for (const auto& [options, first] :
       {std::pair(Kaldi(), -23 * std::log(2)), std::pair(Librosa(), -100 * std::sqrt(128))}) {
    reference::Doubles expected(options.cepstrum.coefficient_count);
    expected[0] = first;
    EXPECT_LE(PeakRelativeError(Mfcc(options).Run(std::vector<float>(400)), expected), 1e-5);
  }
}

TEST_P(Cepstrum, BadSampleSpoilsOnlyItsFrames) {
  Options clamped = Kaldi();
  clamped.cepstrum.energy = quern_mfcc_energy_none;
  clamped.cepstrum.clamp_range = 5;
  std::vector<float> samples = Random().Floats(1200);
  samples[500] = NAN;
  for (const Options& options : {Kaldi(), clamped}) {
    const std::vector<float> values = Mfcc(options).Run(samples);
    ASSERT_EQ(values.size(), 6 * 13);
    for (size_t i = 0; i < values.size(); i++) {
      ASSERT_EQ(std::isnan(values[i]), i / 13 >= 1 && i / 13 <= 3) << i;
    }
  }
}

TEST(CepstrumArguments, CreateRefusals) {
  quern_mfcc* op = nullptr;
  const auto refusal = [&](auto change) {
    Options options = Kaldi();
    change(options, options.cepstrum);
    return Create(options, &op);
  };
  EXPECT_EQ(refusal([](auto& mel, auto&) { mel.struct_size = 8; }),
            quern_status_invalid_struct_size);
  EXPECT_EQ(refusal([](auto&, auto& o) { o.struct_size = 8; }), quern_status_invalid_struct_size);
  EXPECT_EQ(refusal([](auto& mel, auto&) { mel.hop = 0; }), quern_status_invalid_hop);
  for (const size_t count : {0, 24}) {
    EXPECT_EQ(refusal([=](auto&, auto& o) { o.coefficient_count = count; }),
              quern_status_invalid_channels);
  }
  EXPECT_EQ(refusal([](auto&, auto& o) { o.energy = quern_mfcc_energy(3); }),
            quern_status_invalid_enum);
  EXPECT_EQ(refusal([](auto&, auto& o) { o.clamp_range = 80; }), quern_status_invalid_parameter);
  for (const float bad : {-1.0f, INFINITY, NAN}) {
    EXPECT_EQ(refusal([=](auto&, auto& o) { o.lifter = bad; }), quern_status_invalid_parameter);
    EXPECT_EQ(refusal([=](auto&, auto& o) { o.energy_floor = bad; }),
              quern_status_invalid_parameter);
    EXPECT_EQ(refusal([=](auto&, auto& o) {
                o.energy = quern_mfcc_energy_none, o.clamp_range = -std::abs(bad);
              }),
              quern_status_invalid_parameter);
  }
  const quern_mfcc_options no_features = quern_default_mfcc_options();
  EXPECT_EQ(quern_create_mfcc(&no_features, &op), quern_status_null_pointer);
  EXPECT_EQ(op, nullptr);
  quern_delete_mfcc(nullptr);
}

TEST(CepstrumArguments, AClampHasNoStreamAndKeepsItsFeaturesApart) {
  const auto mfcc = Mfcc(Librosa());
  quern_mfcc_stream* stream = nullptr;
  EXPECT_EQ(quern_create_mfcc_stream(mfcc.op(), &stream), quern_status_invalid_parameter);
  size_t size = 0;
  QUERN_EXPECT_OK(quern_get_mfcc_workspace_size(mfcc.op(), 9, 1, &size));
  const GuardedBuffer<float> x(9);
  const GuardedBuffer<float> workspace(size / sizeof(float) + 20);
  float* end = &workspace[size / sizeof(float)];
  const auto run = [&](float* output, void* memory, size_t bytes) {
    return quern_run_mfcc(mfcc.op(), 9, x.data(), output, memory, bytes, nullptr);
  };
  EXPECT_EQ(run(end, workspace.data(), size), quern_status_buffers_overlap);
  EXPECT_EQ(run(end, workspace.data(), size - 1), quern_status_workspace_too_small);
  EXPECT_EQ(run(end, nullptr, size), quern_status_null_pointer);
  EXPECT_TRUE(workspace.Untouched());
}

}  // namespace
}  // namespace quern::test

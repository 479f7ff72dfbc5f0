// Turns an audio file, of any rate and channel count, into a model's features and their picture.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/audio.h"
#include "examples/support/npy.h"
#include "examples/support/resampling.h"
#include "examples/support/spectrogram.h"
#include "examples/support/support.h"

static const char usage[] =
    "usage: features AUDIO OUTPUT.npy OUTPUT.png [PRESET]\n"
    "  whisper     [80][frames], padded to at least 30 s. The default\n"
    "  whisper128  The same with 128 bins\n"
    "  kaldi       [frames][80], from samples in the range of int16\n"
    "  librosa     [128][frames] of mel power, at 22050 Hz";

struct features {
  float* values;
  size_t frames;
  size_t mels;
  bool frame_major;
};

static struct features log_mel(const struct quern_log_mel_options* options, struct audio audio) {
  struct quern_log_mel* op = NULL;
  check(quern_create_log_mel(options, &op), "log-mel");
  size_t frames = 0;
  size_t workspace_size = 0;
  check(quern_get_log_mel_output_frames(op, audio.count, &frames), "log-mel");
  check(quern_get_log_mel_workspace_size(op, audio.count, 1, &workspace_size), "log-mel");
  if (frames == 0) {
    fail("the audio is shorter than one frame, which is %zu samples at %zu Hz",
         options->window_length, audio.sample_rate);
  }
  float* values = allocate(frames * options->mel_count, sizeof(float));
  void* workspace = allocate(workspace_size, 1);
  check(quern_run_log_mel(op, audio.count, audio.samples, values, workspace, workspace_size, NULL),
        "log-mel");
  free(workspace);
  quern_delete_log_mel(op);
  return (struct features){values, frames, options->mel_count,
                           options->layout == quern_mel_layout_frame_by_mel};
}

// Draws the frames that hold audio, and not those of the padding after it.
static void draw(const char* path, const char* source, const struct quern_log_mel_options* options,
                 struct features features, size_t sample_count) {
  const size_t unpadded = sample_count / options->hop + 1;
  const size_t frames = unpadded < features.frames ? unpadded : features.frames;
  float* levels = allocate(frames * features.mels, sizeof(float));
  for (size_t frame = 0; frame < frames; frame++) {
    for (size_t mel = 0; mel < features.mels; mel++) {
      const float value = features.values[features.frame_major ? frame * features.mels + mel
                                                               : mel * features.frames + frame];
      levels[frame * features.mels + mel] =
          options->logarithm == quern_logarithm_none ? logf(value) : value;
    }
  }
  // Whisper's features are a quarter of log10 of the power, plus 1. The others' levels are its ln.
  const bool is_whisper = options->framing == quern_framing_whisper;
  const struct spectrogram picture = {
      .title = "Mel spectrogram",
      .source = source,
      .levels = levels,
      .frames = frames,
      .bins = features.mels,
      .decibels_per_level = is_whisper ? 40 : 10 / logf(10),
      .silence = is_whisper ? -1.5f : logf(FLT_EPSILON),
      .seconds_per_frame = (double)options->hop / (double)options->sample_rate,
      .zoom = frames > 3000 ? 1 : 2,
  };
  write_spectrogram(path, &picture);
  free(levels);
}

static struct quern_log_mel_options options_of(const char* preset) {
  if (strcmp(preset, "whisper") == 0) {
    return quern_whisper_log_mel_options(80);
  }
  if (strcmp(preset, "whisper128") == 0) {
    return quern_whisper_log_mel_options(128);
  }
  if (strcmp(preset, "kaldi") == 0) {
    return quern_kaldi_fbank_log_mel_options(16000, 80);
  }
  if (strcmp(preset, "librosa") == 0) {
    return quern_librosa_log_mel_options(22050);
  }
  fail("there is no preset named %s\n%s", preset, usage);
}

int main(int argc, char** argv) {
  if (argc != 4 && argc != 5) {
    fail("%s", usage);
  }
  const char* preset = argc == 5 ? argv[4] : "whisper";
  struct quern_log_mel_options options = options_of(preset);
  struct audio audio = read_audio(argv[1]);
  resample(&audio, options.sample_rate, quern_resample_quality_default);
  if (strcmp(preset, "kaldi") == 0) {
    for (size_t i = 0; i < audio.count; i++) {
      audio.samples[i] *= 32768;
    }
  }
  if (audio.count > options.clip_length) {
    options.clip_length = 0;
  }

  const struct features features = log_mel(&options, audio);
  if (options.framing == quern_framing_whisper) {
    check(quern_clamp_whisper_log_mel(features.frames * features.mels, features.values,
                                      features.values),
          "clamp");
  }
  draw(argv[3], argv[1], &options, features, audio.count);
  write_npy(argv[2], features.frame_major ? features.frames : features.mels,
            features.frame_major ? features.mels : features.frames, features.values);
  printf("%s: %zu frames of %zu mel bins, from %.2f s of audio\n", argv[2], features.frames,
         features.mels, (double)audio.count / (double)audio.sample_rate);
  free(features.values);
  free(audio.samples);
  close_output(stdout, "the standard output");
  return 0;
}

// Whisper's features of 48 kHz stereo as it arrives, 10 ms at a time:
//
//   arecord -t raw -f S16_LE -r 48000 -c 2 -d 5 | microphone features.npy
#include <quern.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/support/npy.h"
#include "examples/support/support.h"

enum { rate = 48000, channels = 2, chunk = rate / 100, mels = 80 };

struct features {
  struct quern_log_mel_stream* stream;
  // [frames][mels]. A model would take the new frames after each push.
  float* values;
  size_t frames;
  size_t capacity;
};

// Where the next `count` frames go.
static float* make_room(struct features* features, size_t count) {
  if (features->frames + count >= features->capacity) {
    features->capacity = 2 * (features->frames + count) + 1;
    features->values = reallocate(features->values, features->capacity * mels * sizeof(float));
  }
  return features->values + features->frames * mels;
}

static void push_samples(struct features* features, size_t count, const float* samples) {
  size_t due = 0;
  check(quern_get_log_mel_stream_push_count(features->stream, count, &due), "log-mel");
  check(quern_push_log_mel_stream(features->stream, count, samples, due, make_room(features, due),
                                  &due),
        "log-mel");
  features->frames += due;
}

static void flush_features(struct features* features) {
  size_t due = 0;
  check(quern_get_log_mel_stream_flush_count(features->stream, &due), "log-mel");
  check(quern_flush_log_mel_stream(features->stream, due, make_room(features, due), &due),
        "log-mel");
  features->frames += due;
}

// Mixes the standard input down to mono f32 at 16 kHz, until it ends.
static void listen_to_input(struct features* features) {
  struct quern_resample_options options = quern_high_quality_resample_options(rate, 16000);
  options.sample_type = quern_type_i16;
  options.channels = channels;
  options.mix_down = true;
  struct quern_resample* op = NULL;
  struct quern_resample_stream* stream = NULL;
  check(quern_create_resample(&options, &op), "resample");
  check(quern_create_resample_stream(op, &stream), "resample");

  // A push gives at most its own outputs, and those that were held back.
  size_t delay = 0;
  size_t capacity = 0;
  check(quern_get_resample_delay(op, &delay), "resample");
  check(quern_get_resample_output_length(op, chunk, &capacity), "resample");
  capacity += delay;
  float* mono = allocate(capacity, sizeof(float));

  int16_t stereo[chunk][channels];
  size_t given = 0;
  for (size_t count = chunk; count == chunk;) {
    count = fread(stereo, sizeof stereo[0], chunk, stdin);
    check(quern_push_typed_resample_stream(stream, count, stereo, capacity, mono, &given),
          "resample");
    push_samples(features, given, mono);
  }
  if (ferror(stdin)) {
    fail("cannot read the standard input");
  }
  check(quern_flush_resample_stream(stream, capacity, mono, &given), "resample");
  push_samples(features, given, mono);

  free(mono);
  quern_delete_resample_stream(stream);
  quern_delete_resample(op);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fail("usage: microphone OUTPUT.npy, with raw 48 kHz stereo int16 on the standard input");
  }
  struct quern_log_mel_options options = quern_whisper_log_mel_options(mels);
  options.clip_length = 0;  // Live audio has no set length.
  options.layout = quern_mel_layout_frame_by_mel;
  struct quern_log_mel* op = NULL;
  struct features features = {0};
  check(quern_create_log_mel(&options, &op), "log-mel");
  check(quern_create_log_mel_stream(op, &features.stream), "log-mel");

  listen_to_input(&features);
  flush_features(&features);
  // Whisper's floor follows the loudest value, so it waits for the end.
  check(quern_clamp_whisper_log_mel(features.frames * mels, features.values, features.values),
        "clamp");
  write_npy(argv[1], features.frames, mels, features.values);
  printf("%zu frames of %d mel bins\n", features.frames, mels);

  free(features.values);
  quern_delete_log_mel_stream(features.stream);
  quern_delete_log_mel(op);
  close_output(stdout, "the standard output");
  return 0;
}

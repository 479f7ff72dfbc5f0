// Kaldi's features of an audio file, fed 160 samples at a time as a microphone would feed them.
#include <quern.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/support/audio.h"
#include "examples/support/support.h"

enum { mels = 80, chunk = 160, capacity = 8 };

int main(int argc, char** argv) {
  if (argc != 2) {
    fail("Usage: stream AUDIO");
  }
  const struct audio audio = read_audio(argv[1]);
  for (size_t i = 0; i < audio.count; i++) {
    audio.samples[i] *= 32768;  // Kaldi's samples have the range of int16.
  }
  struct quern_log_mel_options options = quern_kaldi_fbank_log_mel_options(audio.sample_rate, mels);
  // Live audio has no set length. Whisper's preset has 30 s here, and would drop all that follows.
  options.clip_length = 0;
  struct quern_log_mel* op = NULL;
  check(quern_create_log_mel(&options, &op), "create");

  struct quern_log_mel_stream* stream = NULL;
  check(quern_create_log_mel_stream(op, &stream), "create the stream");
  float features[capacity * mels];
  size_t frames = 0;
  size_t total = 0;
  for (size_t at = 0; at < audio.count; at += chunk) {
    const size_t count = audio.count - at < chunk ? audio.count - at : chunk;
    check(quern_push_log_mel_stream(stream, count, audio.samples + at, capacity, features, &frames),
          "push");
    total += frames;  // A model would take features[frames][mels] here.
  }
  check(quern_flush_log_mel_stream(stream, capacity, features, &frames), "flush");
  quern_delete_log_mel_stream(stream);

  printf("%zu frames\n", total + frames);
  quern_delete_log_mel(op);
  free(audio.samples);
  close_output(stdout, "the standard output");
  return 0;
}

// The model's sizes, from config.json.
#ifndef QUERN_EXAMPLES_WHISPER_CONFIG_H
#define QUERN_EXAMPLES_WHISPER_CONFIG_H

#include <stddef.h>

// Every Whisper hears a window of 30 s, as frames that its encoder halves.
enum {
  model_rate = 16000,
  window_samples = 30 * model_rate,
  window_frames = 3000,
  audio_positions = window_frames / 2,
};

// The encoder or the decoder.
struct stack_config {
  const char* name;
  size_t layers;
  size_t heads;
  size_t width;
  size_t hidden_width;
  size_t positions;
};

struct config {
  size_t mel_count;
  size_t vocabulary_size;
  struct stack_config encoder;
  struct stack_config decoder;
};

struct config read_config(const char* folder);

#endif

// Whisper itself: from a window of samples to the scores of the next token.
#ifndef QUERN_EXAMPLES_WHISPER_MODEL_H
#define QUERN_EXAMPLES_WHISPER_MODEL_H

#include "examples/whisper/config.h"
#include "examples/whisper/layers.h"

struct layer {
  struct norm self_norm;
  struct linear self_queries_keys_values;
  struct linear self_output;
  struct norm hidden_norm;
  struct linear to_hidden;
  struct linear from_hidden;

  // The rest is the decoder's alone.
  struct norm cross_norm;
  struct linear cross_queries;
  struct linear cross_keys_values;
  struct linear cross_output;
  // [position][3][width]: what self_queries_keys_values gave for each token so far.
  float* token_cache;
  // [2][head][audio position][depth]: each step then reads a head's keys or values in one run.
  char* audio_cache;
};

// The encoder or the decoder.
struct stack {
  struct stack_config config;
  float* positions;
  struct quern_attention* self_attention;
  struct layer* layers;
  struct norm norm;
};

struct model {
  struct config config;
  struct runner runner;
  struct tensor_file file;

  struct quern_log_mel* log_mel;
  struct quern_conv1d* convolutions[2];
  struct stack encoder;
  struct stack decoder;
  struct quern_attention* cross_attention;
  enum quern_type audio_cache_type;
  struct quern_convert* to_audio_cache;
  // Tokens' rows are read from the file as they are needed, so only the layer keeps a copy.
  struct tensor embeddings;
  struct quern_binary* add;
  struct linear to_logits;

  float* features;
  // [row][width]. Each block adds its result to the state.
  float* state;
  float* narrow;
  // For rows that are wider than those.
  float* wide;
  float* logits;
};

// `weight_type` is f32, f16 or i8.
struct model* load_model(const char* folder, const struct config* config,
                         enum quern_type weight_type, struct quern_threads threads);
void delete_model(struct model* model);

// Hears up to 30 s, for the calls of `decode` that follow.
void encode(struct model* model, const float* samples, size_t count);

// Takes the tokens from `first` to `count`, having taken those before in earlier calls. Gives a
// score for each token that could follow, which the caller may overwrite.
float* decode(struct model* model, const size_t* tokens, size_t first, size_t count);

#endif

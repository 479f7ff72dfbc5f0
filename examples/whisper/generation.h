// The model's own settings for decoding, from generation_config.json.
#ifndef QUERN_EXAMPLES_WHISPER_GENERATION_H
#define QUERN_EXAMPLES_WHISPER_GENERATION_H

#include "examples/whisper/config.h"

struct tokens {
  size_t* ids;
  size_t count;
};

struct generation {
  // The tokens before `end` are text, and the rest are special.
  size_t end;
  size_t start;
  size_t no_speech;
  size_t no_timestamps;
  size_t task;
  // The languages to choose from, and their codes. A model of English alone has none, and no task.
  struct tokens languages;
  char (*language_codes)[8];
  struct tokens suppressed;
  struct tokens suppressed_at_first;
  // The most tokens in a window, with the prompt.
  size_t max_length;
};

// `language` is a code such as "fr", or NULL for any. `task` is "transcribe" or "translate".
struct generation read_generation(const char* folder, const struct config* config,
                                  const char* language, const char* task);
void delete_generation(struct generation generation);

#endif

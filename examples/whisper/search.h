// Greedy decoding of the window that the model has last heard.
#ifndef QUERN_EXAMPLES_WHISPER_SEARCH_H
#define QUERN_EXAMPLES_WHISPER_SEARCH_H

#include "examples/whisper/generation.h"
#include "examples/whisper/model.h"

struct transcript {
  // Without the prompt and the end. There are none if the model hears no speech. Release with
  // free().
  struct tokens tokens;
  // The likeliest of the generation's languages, as an index.
  size_t language;
  // Whether the tokens' mean log-probability is at least −1.
  bool is_sure;
  // Whether it stopped because the decoder has no more positions.
  bool overflows;
};

struct transcript search(struct model* model, const struct generation* generation);

#endif

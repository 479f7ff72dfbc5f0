#include "examples/whisper/search.h"

#include <math.h>
#include <stdlib.h>

#include "examples/support/support.h"

// Whisper makes up words for noise. The first test is OpenAI's, and the second is for the "you" or
// "Thank you." that it is sure of.
static bool is_noise(float chance_of_noise, struct transcript transcript) {
  return (chance_of_noise > 0.6f && !transcript.is_sure) ||
         (chance_of_noise > 0.8f && transcript.tokens.count <= 3);
}

// This overwrites the logits.
static float probability_of(size_t token, const struct model* model, float* logits) {
  const size_t count = model->config.vocabulary_size;
  quern_get_f32_softmax_config()->ukernel(1, count, logits, count, logits, count);
  if (isnan(logits[token])) {
    fail("%s: the weights are damaged, for they give scores that are not numbers",
         model->file.path);
  }
  return logits[token];
}

static size_t choose_language(struct tokens languages, const float* logits) {
  size_t best = 0;
  for (size_t i = 1; i < languages.count; i++) {
    best = logits[languages.ids[i]] > logits[languages.ids[best]] ? i : best;
  }
  return best;
}

static size_t choose_token(size_t count, const float* logits) {
  size_t best = 0;
  float highest = logits[0];
  for (size_t i = 1; i < count; i++) {
    if (logits[i] > highest) {
      highest = logits[i];
      best = i;
    }
  }
  return best;
}

static void suppress(struct tokens tokens, float* logits) {
  for (size_t i = 0; i < tokens.count; i++) {
    logits[tokens.ids[i]] = -INFINITY;
  }
}

struct transcript search(struct model* model, const struct generation* generation) {
  size_t* tokens = allocate(generation->max_length, sizeof *tokens);
  size_t count = 0;
  tokens[count++] = generation->start;
  float* logits = decode(model, tokens, 0, count);
  const size_t language = choose_language(generation->languages, logits);
  const float chance_of_noise = probability_of(generation->no_speech, model, logits);
  if (generation->languages.count != 0) {
    tokens[count++] = generation->languages.ids[language];
    tokens[count++] = generation->task;
  }
  tokens[count++] = generation->no_timestamps;

  const size_t prompt_length = count;
  float log_probability = 0;
  for (size_t taken = 1; count < generation->max_length; count++) {
    logits = decode(model, tokens, taken, count);
    taken = count;
    suppress(generation->suppressed, logits);
    if (count == prompt_length) {
      suppress(generation->suppressed_at_first, logits);
    }
    tokens[count] = choose_token(model->config.vocabulary_size, logits);
    log_probability += logf(probability_of(tokens[count], model, logits));
    if (tokens[count] == generation->end) {
      break;
    }
  }

  struct transcript transcript = {.tokens = {tokens, count - prompt_length}, .language = language};
  memmove(tokens, tokens + prompt_length, transcript.tokens.count * sizeof *tokens);
  transcript.is_sure = log_probability / (float)(transcript.tokens.count + 1) >= -1;
  transcript.overflows = count == model->config.decoder.positions;
  if (is_noise(chance_of_noise, transcript)) {
    transcript.tokens.count = 0;
  }
  return transcript;
}

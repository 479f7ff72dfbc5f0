// Prints the words of an audio file, a line for each window. docs/whisper.md is its manual.
#include <math.h>
#include <quern/pthreadpool.h>
#include <stdlib.h>

#include "examples/support/resampling.h"
#include "examples/support/support.h"
#include "examples/support/timing.h"
#include "examples/whisper/arguments.h"
#include "examples/whisper/search.h"
#include "examples/whisper/vocabulary.h"
#include "examples/whisper/windows.h"

static double seconds_of(size_t samples) { return (double)samples / model_rate; }

static struct audio read_clip(const char* path) {
  struct audio clip = read_audio(path);
  for (size_t i = 0; i < clip.count; i++) {
    // Beyond this, a frame's power could overflow.
    if (!(fabsf(clip.samples[i]) < 1e12f)) {
      fail("%s: the file is damaged: sample %zu is %g", path, i, clip.samples[i]);
    }
  }
  resample(&clip, model_rate, quern_resample_quality_high);
  return clip;
}

// Transcribes the window that begins at `start`, and moves that to its end.
static struct transcript transcribe_window(struct model* model, const struct generation* generation,
                                           struct audio clip, size_t* start) {
  const float* samples = clip.samples + *start;
  size_t length = find_window(samples, clip.count - *start, window_samples);
  struct transcript transcript = {0};
  while (!is_silent(samples, length)) {
    fprintf(stderr, "Hearing %.1f to %.1f s of %.1f\n", seconds_of(*start),
            seconds_of(*start + length), seconds_of(clip.count));
    encode(model, samples, length);
    transcript = search(model, generation);
    if (!transcript.overflows || length <= window_samples / 2) {
      break;
    }
    // The speech is dense, or the model is going round in circles. Words would be lost either way.
    free(transcript.tokens.ids);
    transcript = (struct transcript){0};
    length = find_window(samples, length, window_samples / 2);
  }
  *start += length;
  return transcript;
}

// The first words that the model is sure of decide the language of all the rest.
static void settle_language(struct generation* generation, struct transcript transcript) {
  if (generation->languages.count > 1 && transcript.is_sure) {
    fprintf(stderr, "The language is %s\n", generation->language_codes[transcript.language]);
    generation->languages.ids[0] = generation->languages.ids[transcript.language];
    generation->languages.count = 1;
  }
}

static void print_tokens(struct tokens tokens) {
  for (size_t i = 0; i < tokens.count; i++) {
    printf("%zu%c", tokens.ids[i], i + 1 < tokens.count ? ' ' : '\n');
  }
}

int main(int argc, char** argv) {
  const struct arguments arguments = parse_arguments(argc, argv);
  check(quern_initialize(), "Quern");
  pthreadpool_t pool = pthreadpool_create(arguments.threads);
  if (pool == NULL) {
    fail("cannot start %zu threads", arguments.threads);
  }
  const struct quern_threads threads = quern_pthreadpool_threads(pool);

  const struct config config = read_config(arguments.model);
  struct generation generation =
      read_generation(arguments.model, &config, arguments.language, arguments.task);
  const struct vocabulary vocabulary = read_vocabulary(arguments.model, generation.end);
  const struct audio clip = read_clip(arguments.audio);
  struct model* model = load_model(arguments.model, &config, arguments.weight_type, threads);

  const double began = now();
  size_t token_count = 0;
  for (size_t start = 0; start < clip.count && !ferror(stdout);) {
    const struct transcript transcript = transcribe_window(model, &generation, clip, &start);
    if (transcript.tokens.count != 0) {
      settle_language(&generation, transcript);
      if (arguments.prints_tokens) {
        print_tokens(transcript.tokens);
      } else {
        print_text(&vocabulary, transcript.tokens);
      }
      fflush(stdout);
    }
    token_count += transcript.tokens.count;
    free(transcript.tokens.ids);
  }
  close_output(stdout, "the standard output");
  fprintf(stderr, "%zu tokens from %.1f s of audio, in %.3f s\n", token_count,
          seconds_of(clip.count), now() - began);
  delete_model(model);
  free(clip.samples);
  delete_vocabulary(vocabulary);
  delete_generation(generation);
  pthreadpool_destroy(pool);
  return 0;
}

// Audio files, through libsndfile.
#ifndef QUERN_EXAMPLES_SUPPORT_AUDIO_H
#define QUERN_EXAMPLES_SUPPORT_AUDIO_H

#include <stddef.h>

struct audio {
  // The mean of the file's channels. Full scale is ±1. Release with free().
  float* samples;
  size_t count;
  size_t sample_rate;
};

// The whole clip, or a failure that says why not. "-" is the standard input.
struct audio read_audio(const char* path);

#endif

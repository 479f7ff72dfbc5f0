// What the examples share: errors, memory and files. Whatever fails says why and exits.
#ifndef QUERN_EXAMPLES_SUPPORT_SUPPORT_H
#define QUERN_EXAMPLES_SUPPORT_SUPPORT_H

#include <quern.h>

QUERN_BEGIN_DECLARATIONS

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char* format, ...);

// Fails with "<what>: <the status's sentence>" unless the status is success.
void check(enum quern_status status, const char* what);

// Zeroed, and never NULL. Release it, and the samples and pixels below, with free().
void* allocate(size_t count, size_t element_size);

struct audio {
  // The mean of the file's channels. Full scale is ±1.
  float* samples;
  size_t count;
  size_t sample_rate;
};

// Any format that libsndfile reads. "-" is the standard input.
struct audio read_audio(const char* path);

struct image {
  // Interleaved, with no padding between rows.
  uint8_t* pixels;
  size_t height;
  size_t width;
  size_t channels;
};

// Any format that stb_image reads, as RGB.
struct image read_image(const char* path);

void write_png(const char* path, struct image image);

// Draws values[frames][bins] with time running right and frequency up, from black at `low` to pale
// yellow at `high`. Each value is `zoom` pixels square.
void write_spectrogram(const char* path, const float* values, size_t frames, size_t bins, float low,
                       float high, size_t zoom);

QUERN_END_DECLARATIONS

#endif

#include "examples/support/support.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <sndfile.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(EXIT_FAILURE);
}

void check(enum quern_status status, const char* what) {
  if (status != quern_status_success) {
    fail("%s: %s", what, quern_status_string(status));
  }
}

static void* require_memory(void* memory) {
  if (memory == NULL) {
    fail("out of memory");
  }
  return memory;
}

void* allocate(size_t count, size_t element_size) {
  return require_memory(calloc(count != 0 ? count : 1, element_size));
}

struct audio read_audio(const char* path) {
  SF_INFO info = {0};
  SNDFILE* file = sf_open(path, SFM_READ, &info);
  if (file == NULL) {
    fail("%s: %s", path, sf_strerror(NULL));
  }
  // The header's length is not trusted: a program that writes to a pipe cannot know it.
  enum { block_frames = 4096 };
  size_t capacity = block_frames;
  struct audio audio = {allocate(capacity, sizeof(float)), 0, (size_t)info.samplerate};
  float* block = allocate((size_t)info.channels * block_frames, sizeof(float));
  for (sf_count_t frames; (frames = sf_readf_float(file, block, block_frames)) > 0;) {
    if (capacity - audio.count < (size_t)frames) {
      capacity *= 2;
      audio.samples = require_memory(realloc(audio.samples, capacity * sizeof(float)));
    }
    for (sf_count_t frame = 0; frame < frames; frame++) {
      float sum = 0;
      for (int channel = 0; channel < info.channels; channel++) {
        sum += block[frame * info.channels + channel];
      }
      audio.samples[audio.count++] = sum / (float)info.channels;
    }
  }
  if (sf_error(file) != SF_ERR_NO_ERROR) {
    fail("%s: %s", path, sf_strerror(file));
  }
  free(block);
  sf_close(file);
  return audio;
}

struct image read_image(const char* path) {
  int width = 0;
  int height = 0;
  uint8_t* pixels = stbi_load(path, &width, &height, NULL, 3);
  if (pixels == NULL) {
    fail("%s: %s", path, stbi_failure_reason());
  }
  return (struct image){pixels, (size_t)height, (size_t)width, 3};
}

void write_png(const char* path, struct image image) {
  // stb counts bytes in an int, with a filter byte for each row and room for growth.
  if (image.width == 0 || image.height == 0 ||
      image.width * image.channels + 1 > INT_MAX / 4 / image.height) {
    fail("%s: cannot write a picture of %zu×%zu", path, image.width, image.height);
  }
  if (!stbi_write_png(path, (int)image.width, (int)image.height, (int)image.channels, image.pixels,
                      0)) {
    fail("%s: %s", path, strerror(errno));
  }
}

// `level` runs from 0 to 1, and NaN is black.
static void paint(float level, uint8_t rgb[3]) {
  enum { steps = 4 };
  static const float colours[steps + 1][3] = {
      {0, 0, 0}, {70, 20, 120}, {190, 50, 100}, {250, 150, 50}, {255, 255, 200}};
  const float position = fminf(fmaxf(level, 0), 1) * steps;
  const int step = position < steps ? (int)position : steps - 1;
  for (int i = 0; i < 3; i++) {
    const float rise = colours[step + 1][i] - colours[step][i];
    rgb[i] = (uint8_t)(colours[step][i] + rise * (position - (float)step) + 0.5f);
  }
}

void write_spectrogram(const char* path, const float* values, size_t frames, size_t bins, float low,
                       float high, size_t zoom) {
  struct image image = {NULL, bins * zoom, frames * zoom, 3};
  image.pixels = allocate(image.height * image.width, 3);
  for (size_t y = 0; y < image.height; y++) {
    for (size_t x = 0; x < image.width; x++) {
      const float value = values[x / zoom * bins + bins - 1 - y / zoom];
      paint((value - low) / (high - low), &image.pixels[(y * image.width + x) * 3]);
    }
  }
  write_png(path, image);
  free(image.pixels);
}

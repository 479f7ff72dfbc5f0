#include "src/ops/image/pixel-normalizer.h"

#include <math.h>

#include "src/base/sizes.h"

static inline void look_up(const struct quern_pixel_normalizer* normalizer, size_t size,
                           size_t count, const uint8_t* pixels, char* output) {
  const size_t channels = normalizer->channels;
  for (size_t c = 0; c < channels; c++) {
    const char* table = (const char*)normalizer->tables[c];
#pragma GCC unroll 4
    for (size_t i = c; i < count; i += channels) {
      memcpy(output + i * size, table + pixels[i] * size, size);
    }
  }
}

static void run_kernels(const struct quern_pixel_normalizer* normalizer, size_t count,
                        const uint8_t* pixels, char* output, float* tile) {
  if (normalizer->narrow == NULL) {
    normalizer->kernels->ukernel(count, pixels, (float*)output, &normalizer->normalization);
    return;
  }
  const struct quern_scaling scaling = {&normalizer->narrow_scale, &normalizer->narrow_offset, 0,
                                        true};
  for (size_t i = 0; i < count; i += QUERN_NORMALIZER_TILE) {
    const size_t part = size_min(count - i, QUERN_NORMALIZER_TILE);
    normalizer->kernels->ukernel(part, pixels + i, tile, &normalizer->normalization);
    normalizer->narrow(part, tile, output + i * normalizer->element_size, &scaling);
  }
}

void quern_normalize_pixels(const struct quern_pixel_normalizer* normalizer, size_t pixel_count,
                            const uint8_t* pixels, void* output, float* tile) {
  const size_t count = pixel_count * normalizer->channels;
  if (normalizer->path == quern_normalizer_path_copy) {
    memcpy(output, pixels, count);
  } else if (normalizer->path == quern_normalizer_path_kernels) {
    run_kernels(normalizer, count, pixels, output, tile);
  } else if (normalizer->element_size == 1) {
    look_up(normalizer, 1, count, pixels, output);
  } else if (normalizer->element_size == 2) {
    look_up(normalizer, 2, count, pixels, output);
  } else {
    look_up(normalizer, 4, count, pixels, output);
  }
}

static void fill_table(const struct quern_preprocess_options* o, size_t channel, void* table) {
  const bool quantized = size_of_type(o->type) == 1;
  float values[256];
  for (int pixel = 0; pixel < 256; pixel++) {
    const float v = ((float)pixel / o->divisor - o->mean[channel]) / o->deviation[channel];
    values[pixel] = quantized ? rintf(v / o->scale) + (float)o->zero_point : v;
  }
  quern_get_f32_convert_config()->from_f32[o->type](256, values, table, quern_no_scaling());
}

// Tries each faster path on every value of every channel.
static enum quern_normalizer_path fastest_exact_path(struct quern_pixel_normalizer* normalizer) {
  uint8_t ramp[4 * 256];
  uint32_t expected[4 * 256];
  uint32_t actual[4 * 256];
  float tile[QUERN_NORMALIZER_TILE];
  for (size_t pixel = 0; pixel < 256; pixel++) {
    memset(ramp + pixel * normalizer->channels, (int)pixel, 4);
  }
  const size_t count = 256 * normalizer->channels;
  normalizer->path = quern_normalizer_path_table;
  quern_normalize_pixels(normalizer, 256, ramp, expected, tile);
  if (normalizer->element_size == 1 && memcmp(expected, ramp, count) == 0) {
    return quern_normalizer_path_copy;
  }
  run_kernels(normalizer, count, ramp, (char*)actual, tile);
  return memcmp(expected, actual, count * normalizer->element_size) == 0
             ? quern_normalizer_path_kernels
             : quern_normalizer_path_table;
}

void quern_init_pixel_normalizer(const struct quern_preprocess_options* options, size_t first,
                                 size_t channels, struct quern_pixel_normalizer* normalizer) {
  const enum quern_type type = options->type;
  const bool quantized = size_of_type(type) == 1;
  quern_pack_normalization(channels, options->divisor, options->mean + first,
                           options->deviation + first, &normalizer->normalization);
  normalizer->kernels = quern_get_u8_normalize_config();
  normalizer->narrow =
      type != quern_type_f32 ? quern_get_f32_convert_config()->from_f32[type] : NULL;
  normalizer->narrow_scale = quantized ? 1 / options->scale : 1;
  normalizer->narrow_offset = quantized ? (float)options->zero_point : -0.0f;
  normalizer->channels = channels;
  normalizer->element_size = size_of_type(type);
  for (size_t c = 0; c < channels; c++) {
    fill_table(options, first + c, normalizer->tables[c]);
  }
  normalizer->path = fastest_exact_path(normalizer);
}

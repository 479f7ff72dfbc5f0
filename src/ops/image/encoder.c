#include "src/ops/image/encoder.h"

#include <math.h>

#include "src/base/sizes.h"

static inline void look_up(const struct quern_encoder* encoder, size_t size, size_t count,
                           const uint8_t* pixels, char* output) {
  const size_t channels = encoder->channels;
  for (size_t c = 0; c < channels; c++) {
    const char* table = (const char*)encoder->tables[c];
#pragma GCC unroll 4
    for (size_t i = c; i < count; i += channels) {
      memcpy(output + i * size, table + pixels[i] * size, size);
    }
  }
}

static void run_kernels(const struct quern_encoder* encoder, size_t count, const uint8_t* pixels,
                        char* output, float* tile) {
  if (encoder->narrow == NULL) {
    encoder->kernels->ukernel(count, pixels, (float*)output, &encoder->normalization);
    return;
  }
  const struct quern_scaling scaling = {&encoder->narrow_scale, &encoder->narrow_offset, 0, true};
  for (size_t i = 0; i < count; i += QUERN_ENCODER_TILE) {
    const size_t part = size_min(count - i, QUERN_ENCODER_TILE);
    encoder->kernels->ukernel(part, pixels + i, tile, &encoder->normalization);
    encoder->narrow(part, tile, output + i * encoder->element_size, &scaling);
  }
}

void quern_encode(const struct quern_encoder* encoder, size_t pixel_count, const uint8_t* pixels,
                  void* output, float* tile) {
  const size_t count = pixel_count * encoder->channels;
  if (encoder->encoding == quern_encoding_copy) {
    memcpy(output, pixels, count);
  } else if (encoder->encoding == quern_encoding_kernels) {
    run_kernels(encoder, count, pixels, output, tile);
  } else if (encoder->element_size == 1) {
    look_up(encoder, 1, count, pixels, output);
  } else if (encoder->element_size == 2) {
    look_up(encoder, 2, count, pixels, output);
  } else {
    look_up(encoder, 4, count, pixels, output);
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

// Tries each faster encoding on every value of every channel.
static enum quern_encoding fastest_exact_encoding(struct quern_encoder* encoder) {
  uint8_t ramp[4 * 256];
  uint32_t expected[4 * 256];
  uint32_t actual[4 * 256];
  float tile[QUERN_ENCODER_TILE];
  for (size_t pixel = 0; pixel < 256; pixel++) {
    memset(ramp + pixel * encoder->channels, (int)pixel, 4);
  }
  const size_t count = 256 * encoder->channels;
  encoder->encoding = quern_encoding_table;
  quern_encode(encoder, 256, ramp, expected, tile);
  if (encoder->element_size == 1 && memcmp(expected, ramp, count) == 0) {
    return quern_encoding_copy;
  }
  run_kernels(encoder, count, ramp, (char*)actual, tile);
  return memcmp(expected, actual, count * encoder->element_size) == 0 ? quern_encoding_kernels
                                                                      : quern_encoding_table;
}

void quern_init_encoder(const struct quern_preprocess_options* options, size_t first,
                        size_t channels, struct quern_encoder* encoder) {
  const enum quern_type type = options->type;
  const bool quantized = size_of_type(type) == 1;
  quern_pack_normalization(channels, options->divisor, options->mean + first,
                           options->deviation + first, &encoder->normalization);
  encoder->kernels = quern_get_u8_normalize_config();
  encoder->narrow = type != quern_type_f32 ? quern_get_f32_convert_config()->from_f32[type] : NULL;
  encoder->narrow_scale = quantized ? 1 / options->scale : 1;
  encoder->narrow_offset = quantized ? (float)options->zero_point : -0.0f;
  encoder->channels = channels;
  encoder->element_size = size_of_type(type);
  for (size_t c = 0; c < channels; c++) {
    fill_table(options, first + c, encoder->tables[c]);
  }
  encoder->encoding = fastest_exact_encoding(encoder);
}

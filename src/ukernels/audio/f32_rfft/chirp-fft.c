#include "src/ukernels/audio/f32_rfft/chirp-fft.h"

#include <math.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ukernels/audio/f32_rfft/plan.h"

static const struct quern_next_frame no_next_frame = {0, 0};

// The floats of `count` pairs, with the padding that factors need, in whole cache lines.
static size_t padded_pairs(size_t count) {
  return size_round_up(2 * count + QUERN_WINDOW_PADDING, QUERN_CACHE_LINE / sizeof(float));
}

struct quern_chirp_fft quern_shape_chirp_fft(const struct quern_f32_rfft_config* config,
                                             size_t size, bool is_complex) {
  struct quern_chirp_fft plan = {size, is_complex ? size : size / 2 + 1, .cost = INFINITY};
  const size_t least = size_max(size + plan.bin_count - 1, 4 * config->lanes);
  static const uint8_t odd_parts[] = {1, 3, 5, 7, 9, 15, 25};
  for (size_t i = 0; i < sizeof odd_parts; i++) {
    size_t length = odd_parts[i];
    while (length < least) {
      length *= 2;
    }
    const struct quern_matrix_fft convolution = quern_shape_matrix_fft(config, length, true);
    const size_t products = (size + length + plan.bin_count) / config->lanes;
    const double cost = 2 * convolution.cost + 6 * (double)products;
    if (cost < plan.cost) {
      plan.cost = cost;
      plan.convolution = convolution;
    }
  }
  const size_t work = padded_pairs(plan.convolution.size);
  plan.table_size = plan.convolution.table_size + (padded_pairs(size) + work) * sizeof(float);
  plan.scratch_count = work + plan.convolution.scratch_count;
  return plan;
}

void quern_fill_chirp_fft(struct quern_chirp_fft* plan, void* tables, float* scratch) {
  const size_t length = plan->convolution.size;
  memset(tables, 0, plan->table_size);
  quern_fill_matrix_fft(&plan->convolution, tables);
  float* chirp = (float*)tables + plan->convolution.table_size / sizeof(float);
  float* filter = chirp + padded_pairs(plan->size);
  for (size_t n = 0; n < plan->size; n++) {
    quern_unit_root((uint64_t)n * n, 2 * (uint64_t)plan->size, &chirp[2 * n], &chirp[2 * n + 1]);
    // A bin is from size − 1 before a sample to bin_count − 1 after it.
    const size_t lags[2] = {n < plan->bin_count ? n : length - n, n != 0 ? length - n : 0};
    for (size_t side = 0; side < 2; side++) {
      filter[2 * lags[side]] = chirp[2 * n];
      filter[2 * lags[side] + 1] = -chirp[2 * n + 1];
    }
  }
  plan->convolution.config->complex_one(&plan->convolution, filter, 2 * length, false,
                                        1 / (float)length, filter, scratch, &no_next_frame);
  plan->chirp = chirp;
  plan->filter = filter;
}

// In place, on the `count` pairs at the start of the scratch. An inverse takes the conjugates.
static void convolve(const struct quern_chirp_fft* plan, size_t count, bool inverse, float scale,
                     float* values) {
  const struct quern_matrix_fft* fft = &plan->convolution;
  float* scratch = values + padded_pairs(fft->size);
  fft->config->complex_one(fft, values, 2 * count, false, 1, values, scratch, &no_next_frame);
  fft->config->multiply(fft->size, values, plan->filter, inverse, quern_spectrum_complex, values);
  fft->config->complex_one(fft, values, 2 * fft->size, true, scale, values, scratch,
                           &no_next_frame);
}

void quern_chirp_forward(const struct quern_chirp_fft* plan, const float* samples, size_t length,
                         const float* window, enum quern_spectrum form, float* output,
                         float* scratch) {
  const struct quern_f32_rfft_config* kernels = plan->convolution.config;
  kernels->modulate(length, samples, window, plan->chirp, scratch);
  convolve(plan, length, false, 1, scratch);
  kernels->multiply(plan->bin_count, scratch, plan->chirp, false, form, output);
  // Rounding leaves traces where these are zero.
  if (form == quern_spectrum_complex) {
    output[1] = 0;
    output[plan->size % 2 == 0 ? plan->size + 1 : 1] = 0;
  }
}

void quern_chirp_inverse(const struct quern_chirp_fft* plan, const float* spectrum,
                         const float* window, float* output, float* scratch) {
  const struct quern_f32_rfft_config* kernels = plan->convolution.config;
  kernels->multiply(plan->bin_count, spectrum, plan->chirp, true, quern_spectrum_complex, scratch);
  // The others stand for their mirrors too, but these are real and have none.
  const size_t ends[2] = {0, plan->size % 2 == 0 ? plan->size : 0};
  for (size_t i = 0; i < 2; i++) {
    scratch[ends[i]] = 0.5f * spectrum[ends[i]] * plan->chirp[ends[i]];
    scratch[ends[i] + 1] = -0.5f * spectrum[ends[i]] * plan->chirp[ends[i] + 1];
  }
  convolve(plan, plan->bin_count, true, window != NULL ? 1 : 2 / (float)plan->size, scratch);
  kernels->demodulate(plan->size, scratch, plan->chirp, window, output);
}

void quern_chirp_complex(const struct quern_chirp_fft* plan, const float* input, bool inverse,
                         float* output, float* scratch) {
  const struct quern_f32_rfft_config* kernels = plan->convolution.config;
  kernels->multiply(plan->size, input, plan->chirp, inverse, quern_spectrum_complex, scratch);
  convolve(plan, plan->size, inverse, inverse ? 1 / (float)plan->size : 1, scratch);
  kernels->multiply(plan->size, scratch, plan->chirp, inverse, quern_spectrum_complex, output);
}

#include "src/ukernels/audio/f32_rfft/frames.h"

#include <math.h>

#include "src/base/sizes.h"
#include "src/ukernels/audio/f32_rfft/plan.h"

// A small matrix may leave wide vectors half empty, and narrower ones then run at a higher rate.
static struct quern_matrix_fft shape_matrix(const struct quern_f32_rfft_config* config,
                                            const struct quern_f32_rfft_config* next, size_t size,
                                            bool is_complex) {
  const struct quern_matrix_fft wide = quern_shape_matrix_fft(config, size, is_complex);
  if (next == NULL || wide.config->lanes <= 8) {
    return wide;
  }
  const struct quern_matrix_fft narrow = quern_shape_matrix_fft(next, size, is_complex);
  return narrow.cost < 1.2 * wide.cost ? narrow : wide;
}

// Whether the factors are all 2, 3, 5 and 7. The chirp is less exact, so it takes no such size.
static bool is_smooth(size_t size) {
  for (size_t factor = 2; factor <= 7; factor++) {
    while (size % factor == 0) {
      size /= factor;
    }
  }
  return size == 1;
}

static size_t lane_window_count(const struct quern_lanes_fft* lanes) {
  return lanes->size != 0 ? (lanes->is_complex ? 2 : 1) * lanes->size + QUERN_WINDOW_PADDING : 0;
}

void quern_shape_frame_fft(const struct quern_f32_rfft_config* config,
                           const struct quern_f32_rfft_config* narrower, size_t size,
                           bool is_complex, double lane_saving, struct quern_frame_fft* fft) {
  *fft = (struct quern_frame_fft){.size = size};
  const struct quern_lanes_fft lanes = quern_shape_lanes_fft(config, fft->size, is_complex);
  const struct quern_matrix_fft matrix = shape_matrix(config, narrower, fft->size, is_complex);
  const struct quern_chirp_fft chirp = is_smooth(fft->size)
                                           ? (struct quern_chirp_fft){.cost = INFINITY}
                                           : quern_shape_chirp_fft(config, fft->size, is_complex);
  const double one_cost = fmin(matrix.cost, chirp.cost) + lane_saving;
  fft->min_lane_frames = (size_t)fmin(1 + lanes.cost / one_cost, (double)config->lanes + 1);
  fft->block_frames = config->lanes;
  if (fft->min_lane_frames <= config->lanes) {
    fft->lanes = lanes;
  } else {
    fft->block_frames = 1;
  }
  if (fft->min_lane_frames > 1 && matrix.cost <= chirp.cost) {
    fft->matrix = matrix;
  } else if (fft->min_lane_frames > 1) {
    fft->chirp = chirp;
  }
  fft->scratch_count = size_max(size_max(fft->lanes.scratch_count, fft->matrix.scratch_count),
                                fft->chirp.scratch_count);
  fft->table_size = fft->matrix.table_size + fft->chirp.table_size + fft->lanes.table_size +
                    2 * lane_window_count(&fft->lanes) * sizeof(float);
}

static void fill_lane_windows(struct quern_frame_fft* fft, float* scales) {
  const bool is_complex = fft->lanes.is_complex;
  const size_t count = lane_window_count(&fft->lanes);
  float* signs = scales + count;
  for (size_t i = 0; i < count; i++) {
    signs[i] = is_complex && i % 2 != 0 ? -1 : 1;
    scales[i] = signs[i] * (is_complex ? 1.0f : 2.0f) / (float)fft->size;
  }
  fft->scales = scales;
  fft->signs = signs;
}

void quern_fill_frame_fft(struct quern_frame_fft* fft, void* tables, float* scratch) {
  fft->tables = tables;
  if (fft->lanes.size != 0) {
    char* lane_tables = (char*)tables + fft->matrix.table_size + fft->chirp.table_size;
    quern_fill_lanes_fft(&fft->lanes, lane_tables);
    fill_lane_windows(fft, (float*)lane_tables + fft->lanes.table_size / sizeof(float));
  }
  if (fft->matrix.size != 0) {
    quern_fill_matrix_fft(&fft->matrix, tables);
  }
  if (fft->chirp.size != 0) {
    quern_fill_chirp_fft(&fft->chirp, tables, scratch);
  }
}

// This block's output, and then the next block's input.
static struct quern_lookahead look_ahead(const struct quern_lanes_fft* plan, const float* input,
                                         size_t input_stride, const float* output) {
  const size_t row_size = plan->config->lanes * sizeof(float);
  const size_t half_block = plan->whole.size * row_size;
  const uintptr_t next = (uintptr_t)input + input_stride * row_size;
  return (struct quern_lookahead){(uintptr_t)output, (uintptr_t)output + half_block, next,
                                  next + half_block};
}

// With a stride of 0, no frame follows.
static struct quern_next_frame frame_after(const float* input, size_t input_stride,
                                           const float* output, size_t output_stride) {
  return (struct quern_next_frame){
      input_stride != 0 ? (uintptr_t)input + input_stride * sizeof(float) : 0,
      output_stride != 0 ? (uintptr_t)output + output_stride * sizeof(float) : 0};
}

void quern_frame_fft_forward(const struct quern_frame_fft* fft, const struct quern_frames* frames,
                             enum quern_spectrum form, float* output, size_t output_stride,
                             float* scratch) {
  if (frames->count >= fft->min_lane_frames) {
    const struct quern_f32_rfft_config* kernels = fft->lanes.config;
    const size_t row_stride = (form == quern_spectrum_complex ? 1 : 2) * kernels->lanes;
    const struct quern_lookahead ahead =
        look_ahead(&fft->lanes, frames->samples, frames->stride, output);
    kernels->forward_lanes(&fft->lanes, frames, form, scratch, &ahead);
    kernels->store_lanes(frames->count, quern_spectrum_floats(fft->size, form), scratch, row_stride,
                         NULL, output, output_stride, ahead.store);
    return;
  }
  for (size_t i = 0; i < frames->count; i++) {
    const float* samples = frames->samples + i * frames->stride;
    float* spectrum = output + i * output_stride;
    if (fft->matrix.size != 0) {
      const struct quern_next_frame next =
          frame_after(samples, frames->stride, spectrum, output_stride);
      fft->matrix.config->forward_one(&fft->matrix, samples, frames->length, frames->window, form,
                                      spectrum, scratch, &next);
    } else {
      quern_chirp_forward(&fft->chirp, samples, frames->length, frames->window, form, spectrum,
                          scratch);
    }
  }
}

void quern_frame_fft_inverse(const struct quern_frame_fft* fft, size_t frame_count,
                             const float* spectra, size_t spectrum_stride, const float* window,
                             float* output, size_t output_stride, float* scratch) {
  if (frame_count >= fft->min_lane_frames) {
    const struct quern_f32_rfft_config* kernels = fft->lanes.config;
    const struct quern_lookahead ahead = look_ahead(&fft->lanes, spectra, spectrum_stride, output);
    kernels->inverse_lanes(&fft->lanes, frame_count, spectra, spectrum_stride, scratch, &ahead);
    kernels->store_lanes(frame_count, fft->size, scratch, (1 + fft->size % 2) * kernels->lanes,
                         window != NULL ? window : fft->scales, output, output_stride, ahead.store);
    return;
  }
  for (size_t i = 0; i < frame_count; i++) {
    const float* spectrum = spectra + i * spectrum_stride;
    float* frame = output + i * output_stride;
    if (fft->matrix.size != 0) {
      const struct quern_next_frame next =
          frame_after(spectrum, spectrum_stride, frame, output_stride);
      fft->matrix.config->inverse_one(&fft->matrix, spectrum, window, frame, scratch, &next);
    } else {
      quern_chirp_inverse(&fft->chirp, spectrum, window, frame, scratch);
    }
  }
}

void quern_frame_fft_complex(const struct quern_frame_fft* fft, size_t frame_count,
                             const float* input, size_t input_stride, bool inverse, float* output,
                             size_t output_stride, float* scratch) {
  const size_t length = 2 * fft->size;
  if (frame_count >= fft->min_lane_frames) {
    const struct quern_f32_rfft_config* kernels = fft->lanes.config;
    const struct quern_lookahead ahead = look_ahead(&fft->lanes, input, input_stride, output);
    const struct quern_frames frames = {frame_count, input, input_stride, length,
                                        inverse ? fft->signs : NULL};
    kernels->forward_lanes(&fft->lanes, &frames, quern_spectrum_complex, scratch, &ahead);
    kernels->store_lanes(frame_count, length, scratch, kernels->lanes, inverse ? fft->scales : NULL,
                         output, output_stride, ahead.store);
    return;
  }
  for (size_t i = 0; i < frame_count; i++) {
    const float* from = input + i * input_stride;
    float* to = output + i * output_stride;
    if (fft->matrix.size != 0) {
      const struct quern_next_frame next = frame_after(from, input_stride, to, output_stride);
      fft->matrix.config->complex_one(&fft->matrix, from, length, inverse,
                                      inverse ? 1 / (float)fft->size : 1, to, scratch, &next);
    } else {
      quern_chirp_complex(&fft->chirp, from, inverse, to, scratch);
    }
  }
}

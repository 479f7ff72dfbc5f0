#include "src/ops/audio/frame-fft.h"

#include "src/base/memory.h"

enum quern_status quern_check_fft_size(size_t size) {
  if (size == 0 || size % 2 != 0) {
    return quern_status_unsupported_fft_size;
  }
  size_t rest = size;
  for (size_t factor = 2; factor <= 5; factor++) {
    while (rest % factor == 0) {
      rest /= factor;
    }
  }
  if (rest != 1) {
    return quern_status_unsupported_fft_size;
  }
  return size <= QUERN_MAX_FFT_SIZE ? quern_status_success : quern_status_size_overflow;
}

enum quern_status quern_init_frame_fft(size_t size, struct quern_frame_fft* fft) {
  const struct quern_f32_rfft_config* config = quern_get_f32_rfft_config();
  fft->tables = quern_allocate(quern_shape_rfft_plan(config, size, &fft->plan), 1);
  if (fft->tables == NULL) {
    return quern_status_out_of_memory;
  }
  quern_fill_rfft_plan(&fft->plan, fft->tables);
  fft->block_frames = fft->plan.min_lane_frames <= config->lanes ? config->lanes : 1;
  return quern_status_success;
}

void quern_release_frame_fft(struct quern_frame_fft* fft) { quern_free(fft->tables); }

float* quern_allocate_window(size_t size) {
  float* window = quern_allocate(size + QUERN_WINDOW_PADDING, sizeof(float));
  if (window != NULL) {
    memset(window, 0, (size + QUERN_WINDOW_PADDING) * sizeof(float));
  }
  return window;
}

// This block's output, and then the next block's input.
static struct quern_lookahead look_ahead(const struct quern_rfft_plan* plan, const float* input,
                                         size_t input_stride, const float* output) {
  const size_t row_size = plan->config->lanes * sizeof(float);
  const size_t half_block = plan->size / 2 * row_size;
  const uintptr_t next = (uintptr_t)input + input_stride * row_size;
  return (struct quern_lookahead){(uintptr_t)output, (uintptr_t)output + half_block, next,
                                  next + half_block};
}

void quern_frame_fft_forward(const struct quern_frame_fft* fft, const struct quern_frames* frames,
                             enum quern_spectrum form, float* output, size_t output_stride,
                             float* scratch) {
  const struct quern_rfft_plan* plan = &fft->plan;
  const struct quern_f32_rfft_config* kernels = plan->config;
  if (frames->count >= plan->min_lane_frames) {
    const size_t row_stride = (form == quern_spectrum_complex ? 1 : 2) * kernels->lanes;
    const struct quern_lookahead ahead = look_ahead(plan, frames->samples, frames->stride, output);
    kernels->forward_lanes(plan, frames, form, scratch, &ahead);
    kernels->store_lanes(frames->count, quern_spectrum_floats(plan->size, form), scratch,
                         row_stride, NULL, output, output_stride, ahead.store);
    return;
  }
  for (size_t i = 0; i < frames->count; i++) {
    kernels->forward_one(plan, frames->samples + i * frames->stride, frames->length, frames->window,
                         form, output + i * output_stride, scratch);
  }
}

void quern_frame_fft_inverse(const struct quern_frame_fft* fft, size_t frame_count,
                             const float* spectra, size_t spectrum_stride, const float* window,
                             float* output, size_t output_stride, float* scratch) {
  const struct quern_rfft_plan* plan = &fft->plan;
  const struct quern_f32_rfft_config* kernels = plan->config;
  if (frame_count >= plan->min_lane_frames) {
    const struct quern_lookahead ahead = look_ahead(plan, spectra, spectrum_stride, output);
    kernels->inverse_lanes(plan, frame_count, spectra, spectrum_stride, scratch, &ahead);
    kernels->store_lanes(frame_count, plan->size, scratch, kernels->lanes, window, output,
                         output_stride, ahead.store);
    return;
  }
  for (size_t i = 0; i < frame_count; i++) {
    kernels->inverse_one(plan, spectra + i * spectrum_stride, window, output + i * output_stride,
                         scratch);
  }
}

#include "src/ops/audio/frame-fft.h"

#include "src/base/memory.h"

enum quern_status quern_check_fft_size(size_t size) {
  if (size == 0) {
    return quern_status_unsupported_fft_size;
  }
  return size <= QUERN_MAX_FFT_SIZE ? quern_status_success : quern_status_size_overflow;
}

enum quern_status quern_init_frame_fft_with(size_t size, bool is_complex, double lane_saving,
                                            struct quern_frame_fft* fft) {
  quern_shape_frame_fft(quern_get_f32_rfft_config(), quern_list_f32_rfft_config(1), size,
                        is_complex, lane_saving, fft);
  fft->tables = quern_allocate(fft->table_size, 1);
  if (fft->tables == NULL) {
    return quern_status_out_of_memory;
  }
  float* scratch = NULL;
  if (fft->chirp.size != 0) {
    scratch = quern_allocate(fft->chirp.convolution.scratch_count, sizeof(float));
    if (scratch == NULL) {
      return quern_status_out_of_memory;
    }
  }
  quern_fill_frame_fft(fft, fft->tables, scratch);
  quern_free(scratch);
  return quern_status_success;
}

enum quern_status quern_init_frame_fft(size_t size, struct quern_frame_fft* fft) {
  return quern_init_frame_fft_with(size, false, 0, fft);
}

void quern_release_frame_fft(struct quern_frame_fft* fft) { quern_free(fft->tables); }

float* quern_allocate_window(size_t size) {
  float* window = quern_allocate(size + QUERN_WINDOW_PADDING, sizeof(float));
  if (window != NULL) {
    memset(window, 0, (size + QUERN_WINDOW_PADDING) * sizeof(float));
  }
  return window;
}

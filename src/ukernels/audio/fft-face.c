#include "src/ukernels/audio/fft-face.h"

#include "src/ukernels/audio/f32_rfft/frames.h"
#include "src/ukernels/plans.h"

struct plan {
  struct quern_frame_fft fft;
  bool is_complex;
  _Alignas(QUERN_CACHE_LINE) char tables[];
};

size_t quern_size_fft_plan(size_t size, bool is_complex,
                           const struct quern_f32_rfft_config* const* kernels) {
  struct quern_frame_fft fft;
  quern_shape_frame_fft(kernels[0], kernels[1], size, is_complex, 0, &fft);
  return quern_opaque_size(sizeof(struct plan) + fft.table_size);
}

size_t quern_size_fft_scratch(size_t size, bool is_complex,
                              const struct quern_f32_rfft_config* const* kernels) {
  struct quern_frame_fft fft;
  quern_shape_frame_fft(kernels[0], kernels[1], size, is_complex, 0, &fft);
  return quern_opaque_size(fft.scratch_count * sizeof(float));
}

void quern_plan_fft(size_t size, void* plan, void* scratch, bool is_complex,
                    const struct quern_f32_rfft_config* const* kernels) {
  struct plan* made = quern_opaque_start(plan);
  made->is_complex = is_complex;
  quern_shape_frame_fft(kernels[0], kernels[1], size, is_complex, 0, &made->fft);
  quern_fill_frame_fft(&made->fft, made->tables, quern_opaque_start(scratch));
}

static inline void transform(const struct plan* plan, bool inverse, size_t frame_count,
                             const float* input, size_t input_stride, float* output,
                             size_t output_stride, float* scratch) {
  const struct quern_frame_fft* fft = &plan->fft;
  // A lone frame has no next one to fetch.
  if (frame_count == 1) {
    input_stride = output_stride = 0;
  }
  for (size_t first = 0; first < frame_count; first += fft->block_frames) {
    const size_t count = size_min(fft->block_frames, frame_count - first);
    const float* from = input + first * input_stride;
    float* to = output + first * output_stride;
    if (plan->is_complex) {
      quern_frame_fft_complex(fft, count, from, input_stride, inverse, to, output_stride, scratch);
    } else if (inverse) {
      quern_frame_fft_inverse(fft, count, from, input_stride, NULL, to, output_stride, scratch);
    } else {
      const struct quern_frames frames = {count, from, input_stride, fft->size, NULL};
      quern_frame_fft_forward(fft, &frames, quern_spectrum_complex, to, output_stride, scratch);
    }
  }
}

void quern_transform_forward(size_t frame_count, const float* input, size_t input_stride,
                             const void* plan, float* output, size_t output_stride, void* scratch) {
  transform(quern_opaque_start(plan), false, frame_count, input, input_stride, output,
            output_stride, quern_opaque_start(scratch));
}

void quern_transform_inverse(size_t frame_count, const float* input, size_t input_stride,
                             const void* plan, float* output, size_t output_stride, void* scratch) {
  transform(quern_opaque_start(plan), true, frame_count, input, input_stride, output, output_stride,
            quern_opaque_start(scratch));
}

// The calls of every quern_f32_fft_config, over variants of f32_rfft, widest first.
#ifndef QUERN_UKERNELS_AUDIO_FFT_FACE_H
#define QUERN_UKERNELS_AUDIO_FFT_FACE_H

#include "quern/fft-ukernel.h"
#include "src/ukernels/audio/f32_rfft/rfft.h"

size_t quern_size_fft_plan(size_t size, bool is_complex,
                           const struct quern_f32_rfft_config* const* kernels);

size_t quern_size_fft_scratch(size_t size, bool is_complex,
                              const struct quern_f32_rfft_config* const* kernels);

void quern_plan_fft(size_t size, void* plan, void* scratch, bool is_complex,
                    const struct quern_f32_rfft_config* const* kernels);

void quern_transform_forward(size_t frame_count, const float* input, size_t input_stride,
                             const void* plan, float* output, size_t output_stride, void* scratch);

void quern_transform_inverse(size_t frame_count, const float* input, size_t input_stride,
                             const void* plan, float* output, size_t output_stride, void* scratch);

#endif

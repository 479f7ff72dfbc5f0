#include "quern/stft.h"

#include "src/base/memory.h"
#include "src/ops/audio/spectrogram-stream.h"
#include "src/ops/common/arguments.h"

struct quern_stft {
  struct quern_spectrogram spectrogram;
};

static void transform_block(const struct quern_spectrogram* spectrogram,
                            const struct quern_frames* frames, struct quern_features output,
                            float* scratch) {
  quern_frame_fft_forward(&spectrogram->fft, frames, spectrogram->spectrum, output.data,
                          output.frame_stride, scratch);
}

enum quern_status quern_create_stft(const struct quern_stft_options* options,
                                    struct quern_stft** op) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_stft_options read;
  QUERN_RETURN_IF_ERROR(quern_read_stft_options(options, &read));
  struct quern_spectrogram* spectrogram = NULL;
  QUERN_RETURN_IF_ERROR(quern_create_spectrogram(&read, 0, sizeof **op, &spectrogram));
  spectrogram->compute_block = transform_block;
  spectrogram->block_scratch_count = spectrogram->fft.scratch_count;
  spectrogram->frame_values = quern_spectrum_floats(read.fft_size, read.spectrum);
  spectrogram->frame_major = true;
  *op = (struct quern_stft*)spectrogram;
  return quern_status_success;
}

void quern_delete_stft(struct quern_stft* op) {
  quern_delete_spectrogram((struct quern_spectrogram*)op);
}

enum quern_status quern_get_stft_output_frames(const struct quern_stft* op, size_t length,
                                               size_t* frame_count) {
  return quern_get_spectrogram_frames((const void*)op, length, frame_count);
}

enum quern_status quern_get_stft_workspace_size(const struct quern_stft* op, size_t length,
                                                size_t thread_count, size_t* workspace_size) {
  return quern_get_spectrogram_workspace_size((const void*)op, length, thread_count,
                                              workspace_size);
}

enum quern_status quern_run_stft(const struct quern_stft* op, size_t length, const void* input,
                                 float* output, void* workspace, size_t workspace_size,
                                 const struct quern_threads* threads) {
  return quern_run_stft_batch(op, 1, length, input, 0, output, 0, workspace, workspace_size,
                              threads);
}

enum quern_status quern_run_stft_batch(const struct quern_stft* op, size_t batch, size_t length,
                                       const void* input, size_t input_stride, float* output,
                                       size_t output_stride, void* workspace, size_t workspace_size,
                                       const struct quern_threads* threads) {
  const struct quern_clips clips = {batch, length, input, input_stride, output, output_stride};
  return quern_run_spectrogram((const void*)op, &clips, workspace, workspace_size, threads);
}

enum quern_status quern_create_stft_stream(const struct quern_stft* op,
                                           struct quern_stft_stream** stream) {
  if (stream == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_spectrogram_stream* created = NULL;
  QUERN_RETURN_IF_ERROR(quern_create_spectrogram_stream((const void*)op, &created));
  *stream = (void*)created;
  return quern_status_success;
}

enum quern_status quern_get_stft_stream_push_count(const struct quern_stft_stream* stream,
                                                   size_t input_count, size_t* output_count) {
  return quern_get_spectrogram_push_count((const void*)stream, input_count, output_count);
}

enum quern_status quern_get_stft_stream_flush_count(const struct quern_stft_stream* stream,
                                                    size_t* output_count) {
  return quern_get_spectrogram_flush_count((const void*)stream, output_count);
}

enum quern_status quern_push_stft_stream(struct quern_stft_stream* stream, size_t input_count,
                                         const void* input, size_t output_capacity, float* output,
                                         size_t* output_count) {
  return quern_push_spectrogram_stream((void*)stream, input_count, input, output_capacity, output,
                                       output_count);
}

enum quern_status quern_flush_stft_stream(struct quern_stft_stream* stream, size_t output_capacity,
                                          float* output, size_t* output_count) {
  return quern_flush_spectrogram_stream((void*)stream, output_capacity, output, output_count);
}

enum quern_status quern_get_stft_stream_dropped_count(const struct quern_stft_stream* stream,
                                                      uint64_t* sample_count) {
  return quern_get_spectrogram_dropped_count((const void*)stream, sample_count);
}

enum quern_status quern_reset_stft_stream(struct quern_stft_stream* stream) {
  return quern_reset_spectrogram_stream((void*)stream);
}

void quern_delete_stft_stream(struct quern_stft_stream* stream) { quern_free(stream); }

// The public calls that the STFT and the log-mel have in common, which only rename an analysis's.
#ifndef QUERN_OPS_AUDIO_ANALYSIS_CALLS_H
#define QUERN_OPS_AUDIO_ANALYSIS_CALLS_H

#include "src/base/memory.h"
#include "src/ops/audio/analysis-stream.h"

#define QUERN_DEFINE_ANALYSIS_CALLS(name)                                                          \
  enum quern_status quern_get_##name##_output_frames(const struct quern_##name* op, size_t length, \
                                                     size_t* frame_count) {                        \
    return quern_get_analysis_frames((const void*)op, length, frame_count);                        \
  }                                                                                                \
  enum quern_status quern_get_##name##_workspace_size(                                             \
      const struct quern_##name* op, size_t length, size_t thread_count, size_t* workspace_size) { \
    return quern_get_analysis_workspace_size((const void*)op, length, thread_count,                \
                                             workspace_size);                                      \
  }                                                                                                \
  enum quern_status quern_run_##name(const struct quern_##name* op, size_t length,                 \
                                     const void* input, float* output, void* workspace,            \
                                     size_t workspace_size, const struct quern_threads* threads) { \
    return quern_run_analysis((const void*)op, length, input, output, workspace, workspace_size,   \
                              threads);                                                            \
  }                                                                                                \
  enum quern_status quern_create_##name##_stream(const struct quern_##name* op,                    \
                                                 struct quern_##name##_stream** stream) {          \
    struct quern_analysis_stream* created = NULL;                                                  \
    const enum quern_status status =                                                               \
        quern_create_analysis_stream((const void*)op, stream != NULL ? &created : NULL);           \
    if (created != NULL) {                                                                         \
      *stream = (void*)created;                                                                    \
    }                                                                                              \
    return status;                                                                                 \
  }                                                                                                \
  enum quern_status quern_get_##name##_stream_push_count(                                          \
      const struct quern_##name##_stream* stream, size_t input_count, size_t* output_count) {      \
    return quern_get_analysis_push_count((const void*)stream, input_count, output_count);          \
  }                                                                                                \
  enum quern_status quern_get_##name##_stream_flush_count(                                         \
      const struct quern_##name##_stream* stream, size_t* output_count) {                          \
    return quern_get_analysis_flush_count((const void*)stream, output_count);                      \
  }                                                                                                \
  enum quern_status quern_push_##name##_stream(                                                    \
      struct quern_##name##_stream* stream, size_t input_count, const void* input,                 \
      size_t output_capacity, float* output, size_t* output_count) {                               \
    return quern_push_analysis((void*)stream, input_count, input, output_capacity, output,         \
                               output_count);                                                      \
  }                                                                                                \
  enum quern_status quern_flush_##name##_stream(struct quern_##name##_stream* stream,              \
                                                size_t output_capacity, float* output,             \
                                                size_t* output_count) {                            \
    return quern_flush_analysis((void*)stream, output_capacity, output, output_count);             \
  }                                                                                                \
  enum quern_status quern_reset_##name##_stream(struct quern_##name##_stream* stream) {            \
    return quern_reset_analysis((void*)stream);                                                    \
  }                                                                                                \
  void quern_delete_##name##_stream(struct quern_##name##_stream* stream) { quern_free(stream); }

#endif

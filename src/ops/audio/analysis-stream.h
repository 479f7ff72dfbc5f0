// The stream behind both the STFT's and the log-mel's. Each call checks its arguments.
#ifndef QUERN_OPS_AUDIO_ANALYSIS_STREAM_H
#define QUERN_OPS_AUDIO_ANALYSIS_STREAM_H

#include "src/ops/audio/analysis.h"

// One allocation, for quern_free().
struct quern_analysis_stream;

enum quern_status quern_create_analysis_stream(const struct quern_analysis* analysis,
                                               struct quern_analysis_stream** stream);
enum quern_status quern_get_analysis_push_count(const struct quern_analysis_stream* stream,
                                                size_t input_count, size_t* output_count);
enum quern_status quern_get_analysis_flush_count(const struct quern_analysis_stream* stream,
                                                 size_t* output_count);
enum quern_status quern_push_analysis(struct quern_analysis_stream* stream, size_t input_count,
                                      const void* input, size_t output_capacity, float* output,
                                      size_t* output_count);
enum quern_status quern_flush_analysis(struct quern_analysis_stream* stream, size_t output_capacity,
                                       float* output, size_t* output_count);
enum quern_status quern_reset_analysis(struct quern_analysis_stream* stream);

#endif

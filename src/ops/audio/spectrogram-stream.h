// The stream behind the STFT's, the log-mel's and the MFCC's. Each call checks its arguments.
#ifndef QUERN_OPS_AUDIO_SPECTROGRAM_STREAM_H
#define QUERN_OPS_AUDIO_SPECTROGRAM_STREAM_H

#include "src/ops/audio/spectrogram.h"

// One allocation, for quern_free().
struct quern_spectrogram_stream;

enum quern_status quern_create_spectrogram_stream(const struct quern_spectrogram* spectrogram,
                                                  struct quern_spectrogram_stream** stream);
enum quern_status quern_get_spectrogram_push_count(const struct quern_spectrogram_stream* stream,
                                                   size_t input_count, size_t* output_count);
enum quern_status quern_get_spectrogram_flush_count(const struct quern_spectrogram_stream* stream,
                                                    size_t* output_count);
enum quern_status quern_push_spectrogram_stream(struct quern_spectrogram_stream* stream,
                                                size_t input_count, const void* input,
                                                size_t output_capacity, float* output,
                                                size_t* output_count);
enum quern_status quern_flush_spectrogram_stream(struct quern_spectrogram_stream* stream,
                                                 size_t output_capacity, float* output,
                                                 size_t* output_count);
enum quern_status quern_get_spectrogram_dropped_count(const struct quern_spectrogram_stream* stream,
                                                      uint64_t* sample_count);
enum quern_status quern_reset_spectrogram_stream(struct quern_spectrogram_stream* stream);

#endif

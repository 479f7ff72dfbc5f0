// Builds the triangular filters of a log-mel operator.
#ifndef QUERN_OPS_AUDIO_MEL_FILTERS_H
#define QUERN_OPS_AUDIO_MEL_FILTERS_H

#include "quern/log-mel.h"
#include "src/ukernels/audio/f32_mel/mel.h"

// Checks the count, the rate, the edges, the scale and the norm.
enum quern_status quern_check_mel_filters(const struct quern_log_mel_options* options);

// The filters and their weights are one allocation, for quern_free(). NULL if there is no memory.
struct quern_filter* quern_build_mel_filters(const struct quern_log_mel_options* options,
                                             size_t lanes);

#endif

// The DCT from log-mel features to cepstral coefficients, as a bank of filters that each span all
// the features.
#ifndef QUERN_OPS_AUDIO_CEPSTRUM_H
#define QUERN_OPS_AUDIO_CEPSTRUM_H

#include "quern/mfcc.h"
#include "src/ukernels/audio/f32_mel/mel.h"

// The rows of the DCT, times the lifter, in the order of the output. They are one allocation, for
// quern_free(). NULL if there is no memory.
struct quern_filter* quern_build_cepstrum_filters(const struct quern_mfcc_options* options,
                                                  size_t mel_count, size_t lanes);

#endif

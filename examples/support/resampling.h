// A clip at another rate.
#ifndef QUERN_EXAMPLES_SUPPORT_RESAMPLING_H
#define QUERN_EXAMPLES_SUPPORT_RESAMPLING_H

#include <quern.h>

#include "examples/support/audio.h"

// Replaces the samples, unless they are at that rate already.
void resample(struct audio* audio, size_t sample_rate, enum quern_resample_quality quality);

#endif

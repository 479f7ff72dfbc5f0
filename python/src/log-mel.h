#ifndef QUERN_PYTHON_LOG_MEL_H
#define QUERN_PYTHON_LOG_MEL_H

#include "python/src/frame-settings.h"
#include "quern/log-mel.h"

namespace quern::python {

// At these rates, 10 ms is at least a sample and 25 ms fits an FFT.
constexpr int64_t kLowestKaldiRate = 100;
constexpr int64_t kHighestKaldiRate = 40 * QUERN_MAX_FFT_SIZE;

// Those of LogMel(preset, **keywords).
FrameSettings<quern_log_mel_options> LogMelSettings(const Word& preset, const nb::dict& keywords);

}  // namespace quern::python

#endif

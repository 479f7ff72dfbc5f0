#ifndef QUERN_OPS_AUDIO_LOG_MEL_H
#define QUERN_OPS_AUDIO_LOG_MEL_H

#include "quern/log-mel.h"
#include "src/ukernels/audio/f32_mel/mel.h"

QUERN_BEGIN_DECLARATIONS

// Lays the caller's options over the defaults, and checks those that the STFT does not have.
enum quern_status quern_read_log_mel_options(const struct quern_log_mel_options* options,
                                             struct quern_log_mel_options* read);

// quern_create_log_mel() with the filters' kernels given, so that tests can pair them with the FFT
// of another ISA.
enum quern_status quern_create_log_mel_with(const struct quern_f32_mel_config* mel,
                                            const struct quern_log_mel_options* options,
                                            struct quern_log_mel** op);

QUERN_END_DECLARATIONS

#endif

// A created microfrontend: micro-frontend-create.c builds it, and micro-frontend.c runs it.
#ifndef QUERN_OPS_AUDIO_MICRO_FRONTEND_H
#define QUERN_OPS_AUDIO_MICRO_FRONTEND_H

#include "quern/micro-frontend.h"
#include "quern/vlog.h"
#include "src/ukernels/audio/i16_micro_frontend/stages.h"

struct quern_micro_frontend {
  const struct quern_i16_micro_frontend_config* kernel;
  // NULL for no logarithm.
  quern_u32_vlog_ukernel_fn vlog;
  uint32_t log_input_shift;
  uint32_t log_scale;
  size_t hop;
  size_t channels;
  // The values that the filterbank reads, some of them past the last bin with a weight of 0.
  size_t energy_count;
  struct quern_micro_spectrum spectrum;
  struct quern_micro_filterbank filterbank;
  struct quern_micro_denoiser denoiser;
};

#endif

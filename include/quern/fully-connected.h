/* A fully connected layer in f32, with its weights packed once:
 *
 *   output = clamp(input · weightsᵀ + bias + residual, output_min, output_max)
 *
 * It is a direct 1×1 convolution, with the same limits and error bound, and needs no workspace. */
#ifndef QUERN_FULLY_CONNECTED_H
#define QUERN_FULLY_CONNECTED_H

#include <math.h>
#include <string.h>

#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

struct quern_fully_connected_options {
  size_t struct_size;
  /* Both have no default. */
  size_t input_channels;
  size_t output_channels;
  /* NaN stays NaN. */
  float output_min;
  float output_max;
};

/* No clamp. */
static inline struct quern_fully_connected_options quern_default_fully_connected_options(void) {
  struct quern_fully_connected_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.output_min = -INFINITY;
  options.output_max = INFINITY;
  return options;
}

struct quern_fully_connected;

/* `weights` is [output_channels][input_channels]. `bias` is [output_channels], or NULL. */
QUERN_API enum quern_status quern_create_fully_connected(
    const struct quern_fully_connected_options* options, const float* weights, const float* bias,
    struct quern_fully_connected** op);

/* `input` is [batch][input_channels], and a batch of 0 does nothing. `residual` has the output's
 * shape, or is NULL. It may be the output itself; nothing else may overlap the output. */
QUERN_API enum quern_status quern_run_fully_connected(const struct quern_fully_connected* op,
                                                      size_t batch, const float* input,
                                                      const float* residual, float* output,
                                                      const struct quern_threads* threads);

QUERN_API void quern_delete_fully_connected(struct quern_fully_connected* op);

QUERN_END_DECLARATIONS

#endif

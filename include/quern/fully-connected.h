/* A fully connected layer with f32 inputs and outputs, and its weights packed once:
 *
 *   output = clamp(activation(input · weightsᵀ + bias + residual), output_min, output_max)
 *
 * It has the limits and the error bound of a direct 1×1 convolution, and needs no workspace. A
 * row's bits do not depend on the batch. */
#ifndef QUERN_FULLY_CONNECTED_H
#define QUERN_FULLY_CONNECTED_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "quern/activation.h"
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
  /* quern/activation.h explains these four. */
  enum quern_activation activation;
  const float* activation_parameters;
  size_t activation_parameter_count;
  bool residual_last;
};

/* No activation and no clamp. */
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

/* The same for weights of f32, f16 or bf16, which stay in that type: 16 bits halve the memory, and
 * the time of a few rows where it goes in reading weights. The sums are f32, so the result has the
 * bits that the same values give as f32 weights. */
QUERN_API enum quern_status quern_create_typed_fully_connected(
    const struct quern_fully_connected_options* options, enum quern_type weight_type,
    const void* weights, const float* bias, struct quern_fully_connected** op);

/* Writes the weights that create was given, in their type, so that a caller who must store the
 * layer need keep no copy. */
QUERN_API enum quern_status quern_get_fully_connected_weights(
    const struct quern_fully_connected* op, void* weights);

/* `input` is [batch][input_channels], and a batch of 0 does nothing. `residual` has the output's
 * shape, or is NULL. It may be the output itself; nothing else may overlap the output. */
QUERN_API enum quern_status quern_run_fully_connected(const struct quern_fully_connected* op,
                                                      size_t batch, const float* input,
                                                      const float* residual, float* output,
                                                      const struct quern_threads* threads);

QUERN_API void quern_delete_fully_connected(struct quern_fully_connected* op);

QUERN_END_DECLARATIONS

#endif

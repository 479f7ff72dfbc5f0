/* A fully connected layer with f32 inputs and outputs, over quantised weights:
 *
 *   output = clamp(activation(input · weightsᵀ + bias + residual), output_min, output_max)
 *
 * Each run quantises its input to 8 bits. <quern/quantized-gemm-ukernel.h> has the arithmetic, the
 * error bound, and what NaN, Inf and tiny inputs give. A row's bits do not depend on the batch or
 * the threads. Nor do they on the ISA, unless there is an activation. */
#ifndef QUERN_QUANTIZED_FULLY_CONNECTED_H
#define QUERN_QUANTIZED_FULLY_CONNECTED_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "quern/activation.h"
#include "quern/threads.h"
#include "quern/weight-formats.h"

QUERN_BEGIN_DECLARATIONS

struct quern_quantized_fully_connected_options {
  size_t struct_size;
  /* These three have no default. The input channels must be whole blocks, or create gives
   * quern_status_partial_block. For int8 they are at most QUERN_MAX_INT8_DEPTH. */
  size_t input_channels;
  size_t output_channels;
  enum quern_weight_format format;
  /* quern/activation.h explains these six. */
  float output_min;
  float output_max;
  enum quern_activation activation;
  const float* activation_parameters;
  size_t activation_parameter_count;
  bool residual_last;
};

/* No activation and no clamp. */
static inline struct quern_quantized_fully_connected_options
quern_default_quantized_fully_connected_options(void) {
  struct quern_quantized_fully_connected_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.output_min = -INFINITY;
  options.output_max = INFINITY;
  return options;
}

struct quern_quantized_fully_connected;

/* `blocks` is a row for each output channel, with nothing between them. `scales` and `bias` are
 * [output_channels], and the bias may be NULL.
 *
 * An int8 scale must be finite and above 0, and a block's own scales finite. Any other gives
 * quern_status_invalid_scale. */
QUERN_API enum quern_status quern_create_quantized_fully_connected(
    const struct quern_quantized_fully_connected_options* options, const void* blocks,
    const float* scales, const float* bias, struct quern_quantized_fully_connected** op);

/* Writes the blocks and the scales that create was given, so that a caller who must store the layer
 * need keep no copy. */
QUERN_API enum quern_status quern_get_quantized_fully_connected_weights(
    const struct quern_quantized_fully_connected* op, void* blocks, float* scales);

QUERN_API enum quern_status quern_get_quantized_fully_connected_workspace_size(
    const struct quern_quantized_fully_connected* op, size_t batch, size_t thread_count,
    size_t* workspace_size);

/* `input` is [batch][input_channels], and a batch of 0 does nothing. `residual` has the output's
 * shape, or is NULL. It may be the output itself; nothing else may overlap the output. */
QUERN_API enum quern_status quern_run_quantized_fully_connected(
    const struct quern_quantized_fully_connected* op, size_t batch, const float* input,
    const float* residual, float* output, void* workspace, size_t workspace_size,
    const struct quern_threads* threads);

QUERN_API void quern_delete_quantized_fully_connected(struct quern_quantized_fully_connected* op);

QUERN_END_DECLARATIONS

#endif

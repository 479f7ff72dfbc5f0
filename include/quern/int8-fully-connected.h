/* A fully connected layer with int8 inputs, weights and outputs, and the arithmetic of
 * quern/int8.h. */
#ifndef QUERN_INT8_FULLY_CONNECTED_H
#define QUERN_INT8_FULLY_CONNECTED_H

#include <string.h>

#include "quern/int8.h"
#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

struct quern_int8_fully_connected_options {
  size_t struct_size;
  /* These two and the scales have no default. The inputs are at most QUERN_MAX_INT8_DEPTH. */
  size_t input_channels;
  size_t output_channels;
  struct quern_quantization input;
  struct quern_quantization output;
  /* Stored values, from −128 to 127. */
  int32_t output_min;
  int32_t output_max;
  enum quern_int8_rounding rounding;
};

/* No clamp, and `float` rounding. */
static inline struct quern_int8_fully_connected_options quern_default_int8_fully_connected_options(
    void) {
  struct quern_int8_fully_connected_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.output_min = INT8_MIN;
  options.output_max = INT8_MAX;
  return options;
}

struct quern_int8_fully_connected;

/* `weights` is [output_channels][input_channels]. `weight_scales` is [output_channels], and so is
 * `bias`, which may be NULL. */
QUERN_API enum quern_status quern_create_int8_fully_connected(
    const struct quern_int8_fully_connected_options* options, const int8_t* weights,
    const float* weight_scales, const int32_t* bias, struct quern_int8_fully_connected** op);

/* Writes the weights that create was given, so that a caller who must store the layer need keep no
 * copy. */
QUERN_API enum quern_status quern_get_int8_fully_connected_weights(
    const struct quern_int8_fully_connected* op, int8_t* weights);

/* At most 2 MB a thread, however large the batch. */
QUERN_API enum quern_status quern_get_int8_fully_connected_workspace_size(
    const struct quern_int8_fully_connected* op, size_t batch, size_t thread_count,
    size_t* workspace_size);

/* `input` is [batch][input_channels], and a batch of 0 does nothing. */
QUERN_API enum quern_status quern_run_int8_fully_connected(
    const struct quern_int8_fully_connected* op, size_t batch, const int8_t* input, int8_t* output,
    void* workspace, size_t workspace_size, const struct quern_threads* threads);

QUERN_API void quern_delete_int8_fully_connected(struct quern_int8_fully_connected* op);

QUERN_END_DECLARATIONS

#endif

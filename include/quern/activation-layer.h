/* An activation as a layer of its own, plain or gated:
 *
 *   output = clamp(activation(input), output_min, output_max)
 *   output = clamp(activation(gate), output_min, output_max)·value
 *
 * The activations, their parameters and their bounds are those of quern/activation.h, and so are
 * their bits. The product is rounded once more. Gated SiLU is SwiGLU, gated GELU is GEGLU, gated
 * sigmoid is GLU, and a gated clamp from 0 is ReGLU. NaN gives NaN. */
#ifndef QUERN_ACTIVATION_LAYER_H
#define QUERN_ACTIVATION_LAYER_H

#include <math.h>
#include <string.h>

#include "quern/activation.h"
#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

/* output = activation(gate)·value, where the first factor has the bits of its kernel in
 * quern/unary.h. The output may be either input. */
typedef void (*quern_f32_gated_ukernel_fn)(size_t count, const float* gate, const float* value,
                                           float* output);
struct quern_f32_gated_config {
  const char* name;
  quern_f32_gated_ukernel_fn silu;
  quern_f32_gated_ukernel_fn gelu;
  quern_f32_gated_ukernel_fn gelu_tanh;
};
QUERN_API const struct quern_f32_gated_config* quern_get_f32_gated_config(void);
QUERN_API const struct quern_f32_gated_config* quern_list_f32_gated_config(size_t index);

struct quern_activation_layer_options {
  size_t struct_size;
  float output_min;
  float output_max;
  /* quern/activation.h explains these three. */
  enum quern_activation activation;
  const float* activation_parameters;
  size_t activation_parameter_count;
};

/* No activation and no clamp. */
static inline struct quern_activation_layer_options quern_default_activation_layer_options(void) {
  struct quern_activation_layer_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.output_min = -INFINITY;
  options.output_max = INFINITY;
  return options;
}

struct quern_activation_layer;

QUERN_API enum quern_status quern_create_activation_layer(
    const struct quern_activation_layer_options* options, struct quern_activation_layer** op);

/* Over `rows` rows of `count`. A stride leads from one row to the next, and is at least a row long.
 * The output may be an input, with the same stride. A size of 0 does nothing. A PReLU with several
 * slopes needs a `count` of as many, or the status is quern_status_invalid_channels. */
QUERN_API enum quern_status quern_run_activation_layer(const struct quern_activation_layer* op,
                                                       size_t rows, size_t count,
                                                       const float* input, size_t input_stride,
                                                       float* output, size_t output_stride,
                                                       const struct quern_threads* threads);

/* The same rules hold. The gate and the value may be the two halves of one product's rows. */
QUERN_API enum quern_status quern_run_gated_activation_layer(
    const struct quern_activation_layer* op, size_t rows, size_t count, const float* gate,
    size_t gate_stride, const float* value, size_t value_stride, float* output,
    size_t output_stride, const struct quern_threads* threads);

QUERN_API void quern_delete_activation_layer(struct quern_activation_layer* op);

QUERN_END_DECLARATIONS

#endif

/* Layer norm and RMS norm over rows of f32:
 *
 *   layer norm   z = (input − mean)/√(variance + epsilon)   output = z·weight + bias
 *   RMS norm     z = input/√(mean of input² + epsilon)      output = z·weight
 *
 * The variance is the biased one. With u = 2^−24, layer norm is within 64·u·(1 + |z|)·|weight|,
 * plus u of the output. RMS norm is within 16·u of the output, plus 2^−100·(1 + |weight|). Both
 * hold for every finite input and every length: neither a large mean, nor squares beyond the range
 * of f32, nor subnormals cost accuracy. Where z would be 0/0 it is 0. A row that holds NaN or an
 * infinity gives NaN throughout. A row's bits do not depend on the other rows.
 *
 * A stride leads from one row to the next, and is at least a row long. The output may be the input,
 * with the same stride. No rows do nothing. */
#ifndef QUERN_NORM_H
#define QUERN_NORM_H

#include <string.h>

#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

/* The kernels need every pointer. */
typedef void (*quern_f32_layer_norm_ukernel_fn)(size_t rows, size_t count, const float* input,
                                                size_t input_stride, const float* weight,
                                                const float* bias, float* output,
                                                size_t output_stride, float epsilon);
typedef void (*quern_f32_rms_norm_ukernel_fn)(size_t rows, size_t count, const float* input,
                                              size_t input_stride, const float* weight,
                                              float* output, size_t output_stride, float epsilon);
struct quern_f32_norm_config {
  const char* name;
  quern_f32_layer_norm_ukernel_fn layer_norm;
  quern_f32_rms_norm_ukernel_fn rms_norm;
};
QUERN_API const struct quern_f32_norm_config* quern_get_f32_norm_config(void);
QUERN_API const struct quern_f32_norm_config* quern_list_f32_norm_config(size_t index);

struct quern_layer_norm_options {
  size_t struct_size;
  /* The length of a row, at least 1. No default. */
  size_t channels;
  /* Finite, and at least 0. Default 1e-5. */
  float epsilon;
};

static inline struct quern_layer_norm_options quern_default_layer_norm_options(void) {
  struct quern_layer_norm_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.epsilon = 1e-5f;
  return options;
}

struct quern_layer_norm;

/* `weight` and `bias` are [channels], or NULL for all 1 and all 0. */
QUERN_API enum quern_status quern_create_layer_norm(const struct quern_layer_norm_options* options,
                                                    const float* weight, const float* bias,
                                                    struct quern_layer_norm** op);

QUERN_API enum quern_status quern_run_layer_norm(const struct quern_layer_norm* op, size_t rows,
                                                 const float* input, size_t input_stride,
                                                 float* output, size_t output_stride,
                                                 const struct quern_threads* threads);

QUERN_API void quern_delete_layer_norm(struct quern_layer_norm* op);

struct quern_rms_norm_options {
  size_t struct_size;
  /* The length of a row, at least 1. No default. */
  size_t channels;
  /* Finite, and at least 0. Default 1e-6. */
  float epsilon;
};

static inline struct quern_rms_norm_options quern_default_rms_norm_options(void) {
  struct quern_rms_norm_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.epsilon = 1e-6f;
  return options;
}

struct quern_rms_norm;

/* `weight` is [channels], or NULL for all 1. */
QUERN_API enum quern_status quern_create_rms_norm(const struct quern_rms_norm_options* options,
                                                  const float* weight, struct quern_rms_norm** op);

QUERN_API enum quern_status quern_run_rms_norm(const struct quern_rms_norm* op, size_t rows,
                                               const float* input, size_t input_stride,
                                               float* output, size_t output_stride,
                                               const struct quern_threads* threads);

QUERN_API void quern_delete_rms_norm(struct quern_rms_norm* op);

QUERN_END_DECLARATIONS

#endif

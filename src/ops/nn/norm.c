#include "quern/norm.h"

#include <float.h>

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/strided-rows.h"

// The weight, and any bias, follow it in its allocation.
struct norm {
  const struct quern_f32_norm_config* kernels;
  size_t channels;
  float epsilon;
  float* weight;
  // NULL for RMS norm.
  float* bias;
};

struct quern_layer_norm {
  struct norm norm;
};

struct quern_rms_norm {
  struct norm norm;
};

static void copy_or_fill(const float* values, float fallback, size_t count, float* copy) {
  if (values != NULL) {
    memcpy(copy, values, count * sizeof(float));
    return;
  }
  for (size_t i = 0; i < count; i++) {
    copy[i] = fallback;
  }
}

static struct norm* lay_out(struct quern_scratch* memory, size_t channels, bool has_bias) {
  struct norm* norm = quern_carve(memory, 1, sizeof *norm);
  float* weight = quern_carve(memory, channels, sizeof(float));
  float* bias = has_bias ? quern_carve(memory, channels, sizeof(float)) : NULL;
  if (norm != NULL) {
    *norm = (struct norm){.channels = channels, .weight = weight, .bias = bias};
  }
  return norm;
}

static enum quern_status create(size_t channels, float epsilon, const float* weight, bool has_bias,
                                const float* bias, struct norm** op) {
  if (channels == 0) {
    return quern_status_invalid_channels;
  }
  if (!(epsilon >= 0 && epsilon <= FLT_MAX)) {
    return quern_status_invalid_parameter;
  }
  struct quern_scratch memory = {0};
  lay_out(&memory, channels, has_bias);
  if (!size_fits(memory.size, 1)) {
    return quern_status_size_overflow;
  }
  memory = (struct quern_scratch){.memory = quern_allocate(memory.size, 1)};
  if (memory.memory == NULL) {
    return quern_status_out_of_memory;
  }
  struct norm* norm = lay_out(&memory, channels, has_bias);
  norm->kernels = quern_get_f32_norm_config();
  norm->epsilon = epsilon;
  copy_or_fill(weight, 1, channels, norm->weight);
  if (has_bias) {
    copy_or_fill(bias, 0, channels, norm->bias);
  }
  *op = norm;
  return quern_status_success;
}

static void run_part(const void* context, const struct quern_strided_rows* part) {
  const struct norm* norm = context;
  if (norm->bias != NULL) {
    norm->kernels->layer_norm(part->rows, part->count, part->input, part->input_stride,
                              norm->weight, norm->bias, part->output, part->output_stride,
                              norm->epsilon);
  } else {
    norm->kernels->rms_norm(part->rows, part->count, part->input, part->input_stride, norm->weight,
                            part->output, part->output_stride, norm->epsilon);
  }
}

static enum quern_status run(const struct norm* norm, size_t rows, const float* input,
                             size_t input_stride, float* output, size_t output_stride,
                             const struct quern_threads* threads) {
  return quern_run_strided_rows(
      quern_one_input_rows(rows, norm->channels, input, input_stride, output, output_stride), false,
      run_part, norm, threads);
}

enum quern_status quern_create_layer_norm(const struct quern_layer_norm_options* options,
                                          const float* weight, const float* bias,
                                          struct quern_layer_norm** op) {
  struct quern_layer_norm_options o = quern_default_layer_norm_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_layer_norm_options, epsilon), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct norm* norm = NULL;
  QUERN_RETURN_IF_ERROR(create(o.channels, o.epsilon, weight, true, bias, &norm));
  *op = (struct quern_layer_norm*)norm;
  return quern_status_success;
}

enum quern_status quern_run_layer_norm(const struct quern_layer_norm* op, size_t rows,
                                       const float* input, size_t input_stride, float* output,
                                       size_t output_stride, const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return run(&op->norm, rows, input, input_stride, output, output_stride, threads);
}

void quern_delete_layer_norm(struct quern_layer_norm* op) { quern_free(op); }

enum quern_status quern_create_rms_norm(const struct quern_rms_norm_options* options,
                                        const float* weight, struct quern_rms_norm** op) {
  struct quern_rms_norm_options o = quern_default_rms_norm_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_rms_norm_options, epsilon), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct norm* norm = NULL;
  QUERN_RETURN_IF_ERROR(create(o.channels, o.epsilon, weight, false, NULL, &norm));
  *op = (struct quern_rms_norm*)norm;
  return quern_status_success;
}

enum quern_status quern_run_rms_norm(const struct quern_rms_norm* op, size_t rows,
                                     const float* input, size_t input_stride, float* output,
                                     size_t output_stride, const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return run(&op->norm, rows, input, input_stride, output, output_stride, threads);
}

void quern_delete_rms_norm(struct quern_rms_norm* op) { quern_free(op); }

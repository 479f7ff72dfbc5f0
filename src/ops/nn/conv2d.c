#include "src/ops/nn/conv2d.h"

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/init/dispatch.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/scratch.h"

// The side of the image that is assumed when the caller expects none.
enum { typical_size = 28 };

static const struct quern_conv2d_driver* driver_of(const struct quern_conv2d* conv) {
  if (conv->method.tile != 0) {
    return &quern_winograd_driver;
  }
  return quern_is_depthwise(conv) ? &quern_depthwise_driver : &quern_direct_driver;
}

static enum quern_status describe(const struct quern_conv2d_options* o, struct quern_conv2d* conv) {
  const struct quern_window window = QUERN_WINDOW_OF(o, o->input_channels, o->output_channels);
  QUERN_RETURN_IF_ERROR(quern_check_window(&window));
  if (o->groups == 0 || o->input_channels % o->groups != 0 || o->output_channels % o->groups != 0) {
    return quern_status_invalid_groups;
  }
  if (!(o->output_min <= o->output_max)) {
    return quern_status_invalid_clamp;
  }
  if ((unsigned)o->algorithm > quern_conv2d_algorithm_winograd63) {
    return quern_status_invalid_enum;
  }
  *conv = (struct quern_conv2d){
      .window = window,
      .groups = o->groups,
      .group_inputs = o->input_channels / o->groups,
      .group_outputs = o->output_channels / o->groups,
      .min = o->output_min,
      .max = o->output_max,
      .l2_size = quern_get_cpu()->l2_size,
      .is_intel_server = quern_get_cpu()->is_intel_server,
      .lanes = quern_get_f32_igemm_config()->lanes,
      .igemm = quern_get_f32_igemm_config(),
      .dwconv = quern_get_f32_dwconv_config(),
      .gemm = quern_get_f32_gemm_config(),
      .winograd = quern_get_f32_winograd_config(),
      .product = quern_get_f32_winograd_product_config(),
  };

  // The expected size is a hint: one that no run would accept counts as unknown.
  struct quern_geometry expected;
  if (quern_make_geometry(&window, size_max(o->expected_batch, 1), o->expected_height,
                          o->expected_width, &expected) != quern_status_success) {
    expected =
        (struct quern_geometry){window, 1, typical_size, typical_size, typical_size, typical_size};
  }
  return quern_choose_conv2d_method(conv, &expected, o->algorithm)
             ? quern_status_success
             : quern_status_unsupported_algorithm;
}

enum quern_status quern_create_conv2d_by(const struct quern_conv2d_method* method,
                                         const struct quern_conv2d_options* options,
                                         const float* weights, const float* bias,
                                         struct quern_conv2d** op) {
  struct quern_conv2d_options o = quern_default_conv2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_conv2d_options, algorithm), &o, sizeof o));
  if (weights == NULL || op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_conv2d described;
  QUERN_RETURN_IF_ERROR(describe(&o, &described));
  if (method != NULL) {
    described.method = *method;
  }
  const size_t packed_count = driver_of(&described)->packed_count(&described);
  const size_t total_count = size_add(packed_count, o.output_channels);
  if (!size_fits(total_count, sizeof(float))) {
    return quern_status_size_overflow;
  }

  struct quern_conv2d* conv = quern_allocate(1, sizeof *conv);
  if (conv == NULL) {
    return quern_status_out_of_memory;
  }
  *conv = described;
  conv->weights = quern_allocate(total_count, sizeof(float));
  if (conv->weights == NULL) {
    quern_delete_conv2d(conv);
    return quern_status_out_of_memory;
  }
  driver_of(conv)->pack(conv, weights);
  if (bias != NULL) {
    conv->bias = memcpy(conv->weights + packed_count, bias, o.output_channels * sizeof(float));
  }
  *op = conv;
  return quern_status_success;
}

enum quern_status quern_create_conv2d(const struct quern_conv2d_options* options,
                                      const float* weights, const float* bias,
                                      struct quern_conv2d** op) {
  return quern_create_conv2d_by(NULL, options, weights, bias, op);
}

enum quern_status quern_get_conv2d_algorithm(const struct quern_conv2d* op,
                                             enum quern_conv2d_algorithm* algorithm) {
  if (op == NULL || algorithm == NULL) {
    return quern_status_null_pointer;
  }
  *algorithm = op->method.algorithm;
  return quern_status_success;
}

enum quern_status quern_get_conv2d_output_size(const struct quern_conv2d* op, size_t height,
                                               size_t width, size_t* output_height,
                                               size_t* output_width) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_get_window_output_size(&op->window, height, width, output_height, output_width);
}

static enum quern_status measure(const struct quern_conv2d* conv, size_t batch, size_t height,
                                 size_t width, struct quern_geometry* geometry,
                                 size_t* scratch_size) {
  if (conv == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(quern_make_geometry(&conv->window, batch, height, width, geometry));
  const struct quern_conv2d_driver* driver = driver_of(conv);
  *scratch_size =
      batch != 0 && driver->scratch_size != NULL ? driver->scratch_size(conv, geometry) : 0;
  return quern_status_success;
}

enum quern_status quern_get_conv2d_workspace_size(const struct quern_conv2d* op, size_t batch,
                                                  size_t height, size_t width, size_t thread_count,
                                                  size_t* workspace_size) {
  struct quern_geometry geometry;
  size_t scratch_size = 0;
  QUERN_RETURN_IF_ERROR(measure(op, batch, height, width, &geometry, &scratch_size));
  return quern_size_workspace(scratch_size, thread_count, workspace_size);
}

enum quern_status quern_run_conv2d(const struct quern_conv2d* op, size_t batch, size_t height,
                                   size_t width, const float* input, const float* residual,
                                   float* output, void* workspace, size_t workspace_size,
                                   const struct quern_threads* threads) {
  struct quern_conv2d_job job = {.conv = op, .input = input, .residual = residual};
  job.output = output;
  size_t scratch_size = 0;
  QUERN_RETURN_IF_ERROR(measure(op, batch, height, width, &job.geometry, &scratch_size));
  const size_t output_size = quern_count_outputs(&job.geometry) * sizeof(float);
  const struct quern_span spans[] = {
      quern_input_span(input, quern_count_inputs(&job.geometry) * sizeof(float)),
      quern_residual_span(residual, output_size),
      quern_output_span(output, output_size),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size, workspace,
                                        workspace_size, threads, &workers));
  if (batch != 0) {
    driver_of(op)->run(&job, &workers);
  }
  return quern_status_success;
}

void quern_delete_conv2d(struct quern_conv2d* op) {
  if (op != NULL) {
    quern_free(op->weights);
    quern_free(op);
  }
}

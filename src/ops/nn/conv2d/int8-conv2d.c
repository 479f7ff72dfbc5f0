#include "quern/int8-conv2d.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/conv2d/convolution.h"
#include "src/ops/nn/quantization.h"

struct quern_int8_conv2d {
  struct quern_convolution convolution;
};

static const struct quern_conv2d_method methods[] = {
    {quern_conv2d_algorithm_direct, &quern_int8_depthwise3x3_driver, NULL},
    {quern_conv2d_algorithm_direct, &quern_int8_depthwise_driver, NULL},
    {quern_conv2d_algorithm_direct, &quern_int8_direct_driver, NULL},
    {quern_conv2d_algorithm_winograd23, &quern_int8_winograd_driver, NULL},
};

const struct quern_conv2d_method* quern_list_int8_conv2d_methods(size_t index) {
  return index < QUERN_COUNT_OF(methods) ? &methods[index] : NULL;
}

enum quern_status quern_create_int8_conv2d_by(const struct quern_conv2d_method* method,
                                              const struct quern_int8_conv2d_options* options,
                                              const int8_t* weights, const float* weight_scales,
                                              const int32_t* bias, struct quern_int8_conv2d** op) {
  struct quern_int8_conv2d_options o = quern_default_int8_conv2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_int8_conv2d_options, rounding), &o, sizeof o));
  if (weights == NULL || weight_scales == NULL || op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_conv2d_shape shape = QUERN_CONV2D_SHAPE_OF(&o, 1);
  const struct quern_requantization requantization =
      QUERN_REQUANTIZATION_OF(&o, weight_scales, bias);
  struct quern_conv2d_layer layer;
  QUERN_RETURN_IF_ERROR(quern_describe_conv2d(&shape, &layer));
  QUERN_RETURN_IF_ERROR(quern_check_requantization(
      &requantization, o.output_channels, size_mul(quern_count_taps(&layer), layer.group_inputs)));
  layer.requantization = &requantization;
  const struct quern_conv2d_candidates candidates = {quern_list_int8_conv2d_methods,
                                                     quern_conv2d_algorithm_auto, method};
  struct quern_convolution* created = NULL;
  QUERN_RETURN_IF_ERROR(quern_create_convolution(&shape, layer, candidates, weights,
                                                 quern_int8_epilogue(&requantization), &created));
  *op = (struct quern_int8_conv2d*)created;
  return quern_status_success;
}

enum quern_status quern_create_int8_conv2d(const struct quern_int8_conv2d_options* options,
                                           const int8_t* weights, const float* weight_scales,
                                           const int32_t* bias, struct quern_int8_conv2d** op) {
  return quern_create_int8_conv2d_by(NULL, options, weights, weight_scales, bias, op);
}

enum quern_status quern_get_int8_conv2d_output_size(const struct quern_int8_conv2d* op,
                                                    size_t height, size_t width,
                                                    size_t* output_height, size_t* output_width) {
  return op == NULL ? quern_status_null_pointer
                    : quern_get_window_output_size(&op->convolution.window, height, width,
                                                   output_height, output_width);
}

enum quern_status quern_get_int8_conv2d_workspace_size(const struct quern_int8_conv2d* op,
                                                       size_t batch, size_t height, size_t width,
                                                       size_t thread_count,
                                                       size_t* workspace_size) {
  return op == NULL ? quern_status_null_pointer
                    : quern_size_convolution_workspace(&op->convolution, batch, height, width,
                                                       thread_count, workspace_size);
}

enum quern_status quern_run_int8_conv2d(const struct quern_int8_conv2d* op, size_t batch,
                                        size_t height, size_t width, const int8_t* input,
                                        int8_t* output, void* workspace, size_t workspace_size,
                                        const struct quern_threads* threads) {
  return op == NULL ? quern_status_null_pointer
                    : quern_run_convolution(&op->convolution, batch, height, width, input, NULL,
                                            output, workspace, workspace_size, threads);
}

void quern_delete_int8_conv2d(struct quern_int8_conv2d* op) { quern_free(op); }

#include "quern/conv2d.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/conv2d/convolution.h"
#include "src/ops/nn/epilogue.h"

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
  const struct quern_conv2d_shape shape = QUERN_CONV2D_SHAPE_OF(&o, sizeof(float));
  struct quern_conv2d_layer layer;
  struct quern_epilogue epilogue;
  QUERN_RETURN_IF_ERROR(quern_describe_conv2d(&shape, &layer));
  QUERN_RETURN_IF_ERROR(quern_set_pixel_strides(&layer.window, o.input_pixel_stride,
                                                o.residual_pixel_stride, o.output_pixel_stride));
  QUERN_RETURN_IF_ERROR(
      quern_make_epilogue(QUERN_EPILOGUE_OPTIONS_OF(&o), o.output_channels, &epilogue));
  if ((unsigned)o.algorithm > quern_conv2d_algorithm_winograd63) {
    return quern_status_invalid_enum;
  }
  epilogue.bias = bias;
  const struct quern_conv2d_candidates candidates = {quern_list_conv2d_methods, o.algorithm,
                                                     method};
  struct quern_convolution* created = NULL;
  QUERN_RETURN_IF_ERROR(
      quern_create_convolution(&shape, layer, candidates, weights, epilogue, &created));
  *op = (struct quern_conv2d*)created;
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
  *algorithm = op->convolution.method->algorithm;
  return quern_status_success;
}

enum quern_status quern_get_conv2d_output_size(const struct quern_conv2d* op, size_t height,
                                               size_t width, size_t* output_height,
                                               size_t* output_width) {
  return op == NULL ? quern_status_null_pointer
                    : quern_get_window_output_size(&op->convolution.window, height, width,
                                                   output_height, output_width);
}

enum quern_status quern_get_conv2d_workspace_size(const struct quern_conv2d* op, size_t batch,
                                                  size_t height, size_t width, size_t thread_count,
                                                  size_t* workspace_size) {
  return op == NULL ? quern_status_null_pointer
                    : quern_size_convolution_workspace(&op->convolution, batch, height, width,
                                                       thread_count, workspace_size);
}

enum quern_status quern_run_conv2d(const struct quern_conv2d* op, size_t batch, size_t height,
                                   size_t width, const float* input, const float* residual,
                                   float* output, void* workspace, size_t workspace_size,
                                   const struct quern_threads* threads) {
  return op == NULL ? quern_status_null_pointer
                    : quern_run_convolution(&op->convolution, batch, height, width, input, residual,
                                            output, workspace, workspace_size, threads);
}

void quern_delete_conv2d(struct quern_conv2d* op) { quern_free(op); }

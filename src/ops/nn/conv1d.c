// The operator is a quern_conv2d under another name.
#include "quern/conv1d.h"

#include "src/ops/common/arguments.h"

// The length to choose the kernels for.
enum { typical_length = 1024 };

static const struct quern_conv2d* as_2d(const struct quern_conv1d* op) {
  return (const struct quern_conv2d*)op;
}

static struct quern_conv2d_options options_in_2d(const struct quern_conv1d_options* o) {
  struct quern_conv2d_options flat = quern_default_conv2d_options();
  flat.input_channels = o->input_channels;
  flat.output_channels = o->output_channels;
  flat.groups = o->groups;
  flat.kernel_width = o->kernel_size;
  flat.stride_width = o->stride;
  flat.dilation_width = o->dilation;
  flat.padding_left = o->padding_before;
  flat.padding_right = o->padding_after;
  flat.expected_height = 1;
  flat.expected_width = typical_length + (o->kernel_size - 1) * o->dilation;
  flat.algorithm = quern_conv2d_algorithm_direct;
  flat.output_min = o->output_min;
  flat.output_max = o->output_max;
  flat.activation = o->activation;
  flat.residual_last = o->residual_last;
  flat.activation_parameters = o->activation_parameters;
  flat.activation_parameter_count = o->activation_parameter_count;
  flat.input_pixel_stride = o->input_pixel_stride;
  flat.residual_pixel_stride = o->residual_pixel_stride;
  flat.output_pixel_stride = o->output_pixel_stride;
  return flat;
}

enum quern_status quern_create_conv1d(const struct quern_conv1d_options* options,
                                      const float* weights, const float* bias,
                                      struct quern_conv1d** op) {
  struct quern_conv1d_options o = quern_default_conv1d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_conv1d_options, output_pixel_stride), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_conv2d_options flat = options_in_2d(&o);
  struct quern_conv2d* created = NULL;
  QUERN_RETURN_IF_ERROR(quern_create_conv2d(&flat, weights, bias, &created));
  *op = (struct quern_conv1d*)created;
  return quern_status_success;
}

enum quern_status quern_get_conv1d_output_length(const struct quern_conv1d* op, size_t length,
                                                 size_t* output_length) {
  size_t height = 0;
  return quern_get_conv2d_output_size(as_2d(op), 1, length, &height, output_length);
}

enum quern_status quern_get_conv1d_workspace_size(const struct quern_conv1d* op, size_t batch,
                                                  size_t length, size_t thread_count,
                                                  size_t* workspace_size) {
  return quern_get_conv2d_workspace_size(as_2d(op), batch, 1, length, thread_count, workspace_size);
}

enum quern_status quern_run_conv1d(const struct quern_conv1d* op, size_t batch, size_t length,
                                   const float* input, const float* residual, float* output,
                                   void* workspace, size_t workspace_size,
                                   const struct quern_threads* threads) {
  return quern_run_conv2d(as_2d(op), batch, 1, length, input, residual, output, workspace,
                          workspace_size, threads);
}

void quern_delete_conv1d(struct quern_conv1d* op) { quern_delete_conv2d((struct quern_conv2d*)op); }

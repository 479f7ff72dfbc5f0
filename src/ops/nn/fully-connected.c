// A struct quern_fully_connected is a 1×1 struct quern_conv2d under another name.
#include "quern/fully-connected.h"

#include "quern/conv2d.h"
#include "src/ops/common/arguments.h"

enum quern_status quern_create_fully_connected(const struct quern_fully_connected_options* options,
                                               const float* weights, const float* bias,
                                               struct quern_fully_connected** op) {
  struct quern_fully_connected_options o = quern_default_fully_connected_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_fully_connected_options, output_max), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_conv2d_options conv_options = quern_default_conv2d_options();
  conv_options.input_channels = o.input_channels;
  conv_options.output_channels = o.output_channels;
  conv_options.output_min = o.output_min;
  conv_options.output_max = o.output_max;
  struct quern_conv2d* conv = NULL;
  QUERN_RETURN_IF_ERROR(quern_create_conv2d(&conv_options, weights, bias, &conv));
  *op = (struct quern_fully_connected*)conv;
  return quern_status_success;
}

enum quern_status quern_run_fully_connected(const struct quern_fully_connected* op, size_t batch,
                                            const float* input, const float* residual,
                                            float* output, const struct quern_threads* threads) {
  return quern_run_conv2d((const struct quern_conv2d*)op, batch, 1, 1, input, residual, output,
                          NULL, 0, threads);
}

void quern_delete_fully_connected(struct quern_fully_connected* op) {
  quern_delete_conv2d((struct quern_conv2d*)op);
}

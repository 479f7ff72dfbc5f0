#include "quern/pooling.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/geometry.h"
#include "src/ops/nn/separable-maximum.h"
#include "src/ukernels/channelwise/channelwise.h"

struct quern_max_pool2d {
  struct quern_window window;
  const struct quern_channelwise_config* config;
};

enum quern_status quern_create_max_pool2d(const struct quern_max_pool2d_options* options,
                                          struct quern_max_pool2d** op) {
  struct quern_max_pool2d_options o = quern_default_max_pool2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_max_pool2d_options, padding_right), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(quern_check_channels(o.channels, o.channels));
  const size_t pixel_size = size_mul(o.channels, sizeof(float));
  struct quern_window window = QUERN_WINDOW_OF(&o, pixel_size, pixel_size);
  window.ceil_mode = o.ceil_mode;
  QUERN_RETURN_IF_ERROR(quern_check_window(&window));
  QUERN_RETURN_IF_ERROR(
      quern_set_pixel_strides(&window, o.input_pixel_stride, 0, o.output_pixel_stride));
  struct quern_max_pool2d* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_max_pool2d){window, quern_get_f32_maxpool_config()};
  *op = created;
  return quern_status_success;
}

enum quern_status quern_get_max_pool2d_output_size(const struct quern_max_pool2d* op, size_t height,
                                                   size_t width, size_t* output_height,
                                                   size_t* output_width) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_get_window_output_size(&op->window, height, width, output_height, output_width);
}

enum quern_status quern_run_max_pool2d(const struct quern_max_pool2d* op, size_t batch,
                                       size_t height, size_t width, const float* input,
                                       float* output, const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (!quern_suits_separable_maximum(op->config, &op->window)) {
    const struct quern_region whole = {.channels = op->window.input_pixel_size / sizeof(float),
                                       .input = input,
                                       .output = output,
                                       .epilogue = quern_no_epilogue()};
    return quern_run_pooling(&op->window, batch, height, width, op->config->ukernel, &whole,
                             threads);
  }
  struct quern_geometry geometry;
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_make_geometry(&op->window, batch, height, width, &geometry));
  QUERN_RETURN_IF_ERROR(quern_check_pooling(&geometry, input, output, threads, &workers));
  if (batch != 0) {
    quern_run_separable_maximum(op->config, &geometry, input, output, &workers);
  }
  return quern_status_success;
}

void quern_delete_max_pool2d(struct quern_max_pool2d* op) { quern_free(op); }

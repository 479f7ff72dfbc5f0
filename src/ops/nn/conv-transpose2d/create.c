#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/conv-transpose2d/layer.h"
#include "src/ops/nn/conv2d/convolution.h"
#include "src/ops/nn/epilogue.h"
#include "src/ops/nn/layer-memory.h"
#include "src/ukernels/channelwise/channelwise.h"

static void plan_weights(const struct quern_conv2d_layer* shape,
                         struct quern_conv_transpose2d* layer) {
  const size_t taps = quern_count_taps(shape);
  if (!quern_is_depthwise(shape)) {
    layer->weights = quern_plan_weights(quern_get_f32_igemm_config(), shape->groups,
                                        shape->group_outputs, shape->group_inputs, taps);
    layer->ukernel = layer->weights.config->ukernel;
    return;
  }
  const struct quern_channelwise_config* config = quern_get_f32_weighted_sum_config();
  const size_t size = size_mul3(taps, size_round_up(shape->groups, config->lanes), sizeof(float));
  layer->weights = (struct quern_weights){.groups = 1,
                                          .taps = taps,
                                          .channels = shape->groups,
                                          .panel_channels = shape->groups,
                                          .panel_size = size,
                                          .group_size = size,
                                          .size = size};
  layer->ukernel = config->ukernel;
}

static size_t place_of_tap(const struct quern_conv_transpose2d* layer, size_t tap) {
  const size_t width = layer->x.axis.kernel;
  return quern_place_of_tap(&layer->y, tap / width) * width +
         quern_place_of_tap(&layer->x, tap % width);
}

static void pack_depthwise(const struct quern_conv_transpose2d* layer, const float* plain) {
  const struct quern_weights* weights = &layer->weights;
  const size_t width = weights->size / weights->taps / sizeof(float);
  for (size_t tap = 0; tap < weights->taps; tap++) {
    float* row = (float*)weights->packed + place_of_tap(layer, tap) * width;
    for (size_t c = 0; c < width; c++) {
      row[c] = c < weights->channels ? plain[c * weights->taps + tap] : 0.0f;
    }
  }
}

// The config's pack takes any steps, so it reads the outputs across the inputs' rows.
static void pack_panels(const struct quern_conv_transpose2d* layer, const float* plain) {
  const struct quern_weights* weights = &layer->weights;
  const size_t filter_size = weights->taps * sizeof(float);
  for (size_t group = 0; group < weights->groups; group++) {
    char* panel = (char*)weights->packed + group * weights->group_size;
    for (size_t first = 0; first < weights->channels; first += weights->panel_channels) {
      const size_t channels = size_min(weights->channels - first, weights->panel_channels);
      const size_t tap_size = quern_transposed_tap_size(weights, channels);
      const struct quern_plain_weights shape = quern_plain_matrix(
          channels, weights->depth, filter_size, weights->channels * filter_size);
      const float* filters =
          plain + (group * weights->depth * weights->channels + first) * weights->taps;
      for (size_t tap = 0; tap < weights->taps; tap++) {
        weights->config->pack(&shape, filters + tap, panel + place_of_tap(layer, tap) * tap_size);
      }
      panel += weights->taps * tap_size;
    }
  }
}

static enum quern_status describe(const struct quern_conv_transpose2d_options* o,
                                  struct quern_conv_transpose2d* layer) {
  const struct quern_conv2d_shape given = {
      .window = QUERN_WINDOW_OF(o, size_mul(o->input_channels, sizeof(float)),
                                size_mul(o->output_channels, sizeof(float))),
      .input_channels = o->input_channels,
      .output_channels = o->output_channels,
      .groups = o->groups,
  };
  struct quern_conv2d_layer shape;
  QUERN_RETURN_IF_ERROR(quern_describe_conv2d(&given, &shape));
  layer->window = shape.window;
  QUERN_RETURN_IF_ERROR(quern_set_pixel_strides(&layer->window, o->input_pixel_stride,
                                                o->residual_pixel_stride, o->output_pixel_stride));
  QUERN_RETURN_IF_ERROR(quern_make_phases(shape.window.y, o->output_padding_height, &layer->y));
  QUERN_RETURN_IF_ERROR(quern_make_phases(shape.window.x, o->output_padding_width, &layer->x));
  plan_weights(&shape, layer);
  return quern_make_epilogue(QUERN_EPILOGUE_OPTIONS_OF(o), o->output_channels, &layer->epilogue);
}

enum quern_status quern_create_conv_transpose2d(
    const struct quern_conv_transpose2d_options* options, const float* weights, const float* bias,
    struct quern_conv_transpose2d** op) {
  struct quern_conv_transpose2d_options o = quern_default_conv_transpose2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_conv_transpose2d_options, output_pixel_stride), &o,
      sizeof o));
  if (weights == NULL || op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_conv_transpose2d layer;
  QUERN_RETURN_IF_ERROR(describe(&o, &layer));
  layer.epilogue.bias = bias;
  struct quern_layer_memory memory;
  QUERN_RETURN_IF_ERROR(quern_allocate_layer(sizeof layer, layer.weights.size, &layer.epilogue,
                                             o.output_channels, &memory));
  layer.weights.packed = memory.weights;
  (layer.weights.config != NULL ? pack_panels : pack_depthwise)(&layer, weights);
  *op = memcpy(memory.layer, &layer, sizeof layer);
  return quern_status_success;
}

void quern_delete_conv_transpose2d(struct quern_conv_transpose2d* op) { quern_free(op); }

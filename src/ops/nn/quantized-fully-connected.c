#include "quern/quantized-fully-connected.h"

#include "src/ops/nn/epilogue.h"
#include "src/ops/nn/layer-memory.h"
#include "src/ops/nn/rows.h"
#include "src/ops/nn/weight-formats.h"

// The scales, the packed weights and the bias follow it, in the same allocation.
struct quern_quantized_fully_connected {
  struct quern_weights weights;
  struct quern_epilogue epilogue;
  // Of int8 weights, as they were given. Other formats have none.
  size_t scale_count;
  float scales[];
};

static const struct quern_matmul_config* get_config(enum quern_weight_format format) {
  switch (format) {
    case quern_weight_format_q8_0:
      return quern_get_q8_0_matmul_config();
    case quern_weight_format_q4_0:
      return quern_get_q4_0_matmul_config();
    case quern_weight_format_q4_k:
      return quern_get_q4_k_matmul_config();
    case quern_weight_format_q6_k:
      return quern_get_q6_k_matmul_config();
    case quern_weight_format_int8:
      break;
  }
  return quern_get_qi8_matmul_config();
}

enum quern_status quern_create_quantized_fully_connected(
    const struct quern_quantized_fully_connected_options* options, const void* blocks,
    const float* scales, const float* bias, struct quern_quantized_fully_connected** op) {
  struct quern_quantized_fully_connected_options o =
      quern_default_quantized_fully_connected_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_quantized_fully_connected_options, residual_last),
      &o, sizeof o));
  if (blocks == NULL || op == NULL) {
    return quern_status_null_pointer;
  }
  const size_t outputs = o.output_channels;
  size_t size = 0;
  QUERN_RETURN_IF_ERROR(quern_measure_blocks(o.format, outputs, o.input_channels, &size));
  struct quern_epilogue epilogue;
  QUERN_RETURN_IF_ERROR(quern_make_epilogue(QUERN_EPILOGUE_OPTIONS_OF(&o), outputs, &epilogue));
  epilogue.bias = bias;
  QUERN_RETURN_IF_ERROR(quern_check_weight_scales(o.format, outputs, size, blocks, scales));

  struct quern_weights weights =
      quern_plan_weights(get_config(o.format), 1, outputs, o.input_channels, 1);
  const size_t scale_count = o.format == quern_weight_format_int8 ? outputs : 0;
  struct quern_layer_memory memory;
  QUERN_RETURN_IF_ERROR(
      quern_allocate_layer(size_add(sizeof **op, size_mul(scale_count, sizeof *scales)),
                           weights.size, &epilogue, outputs, &memory));
  weights.packed = memory.weights;
  struct quern_requantization requantization = quern_default_requantization();
  requantization.weight_scales = scales;
  quern_pack_weights(&weights, blocks, &requantization);
  struct quern_quantized_fully_connected* layer = memory.layer;
  *layer = (struct quern_quantized_fully_connected){weights, epilogue, scale_count};
  if (scale_count != 0) {
    memcpy(layer->scales, scales, scale_count * sizeof *scales);
  }
  *op = layer;
  return quern_status_success;
}

enum quern_status quern_get_quantized_fully_connected_weights(
    const struct quern_quantized_fully_connected* op, void* blocks, float* scales) {
  if (op == NULL || blocks == NULL || (scales == NULL && op->scale_count != 0)) {
    return quern_status_null_pointer;
  }
  if (op->scale_count != 0) {
    memcpy(scales, op->scales, op->scale_count * sizeof *scales);
  }
  quern_unpack_weights(&op->weights, blocks);
  return quern_status_success;
}

enum quern_status quern_get_quantized_fully_connected_workspace_size(
    const struct quern_quantized_fully_connected* op, size_t batch, size_t thread_count,
    size_t* workspace_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (batch > QUERN_MAX_NN_DIMENSION) {
    return quern_status_size_overflow;
  }
  return quern_size_workspace(quern_packed_scratch_size(&op->weights, batch), thread_count,
                              workspace_size);
}

enum quern_status quern_run_quantized_fully_connected(
    const struct quern_quantized_fully_connected* op, size_t batch, const float* input,
    const float* residual, float* output, void* workspace, size_t workspace_size,
    const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_check_and_run_rows(&op->weights, op->epilogue, batch, input, residual, output,
                                  workspace, workspace_size, threads);
}

void quern_delete_quantized_fully_connected(struct quern_quantized_fully_connected* op) {
  quern_free(op);
}

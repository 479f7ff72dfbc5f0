#include "quern/int8-fully-connected.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/scratch.h"
#include "src/ops/nn/layer-memory.h"
#include "src/ops/nn/quantization.h"
#include "src/ops/nn/rows.h"

// The packed weights follow it, in the same allocation.
struct quern_int8_fully_connected {
  struct quern_weights weights;
  struct quern_epilogue epilogue;
};

enum quern_status quern_create_int8_fully_connected(
    const struct quern_int8_fully_connected_options* options, const int8_t* weights,
    const float* weight_scales, const int32_t* bias, struct quern_int8_fully_connected** op) {
  struct quern_int8_fully_connected_options o = quern_default_int8_fully_connected_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_int8_fully_connected_options, rounding), &o,
      sizeof o));
  if (weights == NULL || weight_scales == NULL || op == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(quern_check_channels(o.input_channels, o.output_channels));
  const struct quern_requantization requantization =
      QUERN_REQUANTIZATION_OF(&o, weight_scales, bias);
  QUERN_RETURN_IF_ERROR(
      quern_check_requantization(&requantization, o.output_channels, o.input_channels));
  struct quern_int8_fully_connected layer = {
      quern_plan_weights(quern_get_i8_matmul_config(), 1, o.output_channels, o.input_channels, 1),
      quern_int8_epilogue(&requantization)};
  struct quern_layer_memory memory;
  QUERN_RETURN_IF_ERROR(quern_allocate_layer(sizeof layer, layer.weights.size, &layer.epilogue,
                                             o.output_channels, &memory));
  layer.weights.packed = memory.weights;
  quern_pack_weights(&layer.weights, weights, &requantization);
  *op = memcpy(memory.layer, &layer, sizeof layer);
  return quern_status_success;
}

enum quern_status quern_get_int8_fully_connected_weights(
    const struct quern_int8_fully_connected* op, int8_t* weights) {
  if (op == NULL || weights == NULL) {
    return quern_status_null_pointer;
  }
  quern_unpack_weights(&op->weights, weights);
  return quern_status_success;
}

enum quern_status quern_get_int8_fully_connected_workspace_size(
    const struct quern_int8_fully_connected* op, size_t batch, size_t thread_count,
    size_t* workspace_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_size_workspace(quern_packed_scratch_size(&op->weights, batch), thread_count,
                              workspace_size);
}

enum quern_status quern_run_int8_fully_connected(const struct quern_int8_fully_connected* op,
                                                 size_t batch, const int8_t* input, int8_t* output,
                                                 void* workspace, size_t workspace_size,
                                                 const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_check_and_run_rows(&op->weights, op->epilogue, batch, input, NULL, output, workspace,
                                  workspace_size, threads);
}

void quern_delete_int8_fully_connected(struct quern_int8_fully_connected* op) { quern_free(op); }

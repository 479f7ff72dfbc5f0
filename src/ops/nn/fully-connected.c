#include "quern/fully-connected.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/epilogue.h"
#include "src/ops/nn/layer-memory.h"
#include "src/ops/nn/rows.h"

// The packed weights and the bias follow it, in the same allocation.
struct quern_fully_connected {
  struct quern_weights weights;
  struct quern_epilogue epilogue;
};

static enum quern_status create(const struct quern_fully_connected_options* options,
                                const struct quern_matmul_config* config, const void* weights,
                                const float* bias, struct quern_fully_connected** op) {
  struct quern_fully_connected_options o = quern_default_fully_connected_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_fully_connected_options, output_max), &o, sizeof o));
  if (weights == NULL || op == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(quern_check_channels(o.input_channels, o.output_channels));
  struct quern_fully_connected layer = {
      .weights = quern_plan_weights(config, 1, o.output_channels, o.input_channels, 1)};
  QUERN_RETURN_IF_ERROR(
      quern_make_epilogue(QUERN_EPILOGUE_OPTIONS_OF(&o), o.output_channels, &layer.epilogue));
  layer.epilogue.bias = bias;
  struct quern_layer_memory memory;
  QUERN_RETURN_IF_ERROR(quern_allocate_layer(sizeof layer, layer.weights.size, &layer.epilogue,
                                             o.output_channels, &memory));
  layer.weights.packed = memory.weights;
  quern_pack_weights(&layer.weights, weights, NULL);
  *op = memcpy(memory.layer, &layer, sizeof layer);
  return quern_status_success;
}

enum quern_status quern_create_fully_connected(const struct quern_fully_connected_options* options,
                                               const float* weights, const float* bias,
                                               struct quern_fully_connected** op) {
  return create(options, quern_get_f32_matmul_config(), weights, bias, op);
}

enum quern_status quern_create_typed_fully_connected(
    const struct quern_fully_connected_options* options, enum quern_type weight_type,
    const void* weights, const float* bias, struct quern_fully_connected** op) {
  switch (weight_type) {
    case quern_type_f32:
      return create(options, quern_get_f32_matmul_config(), weights, bias, op);
    case quern_type_f16:
      return create(options, quern_get_f16_matmul_config(), weights, bias, op);
    case quern_type_bf16:
      return create(options, quern_get_bf16_matmul_config(), weights, bias, op);
    default:
      return quern_status_invalid_type;
  }
}

enum quern_status quern_get_fully_connected_weights(const struct quern_fully_connected* op,
                                                    void* weights) {
  if (op == NULL || weights == NULL) {
    return quern_status_null_pointer;
  }
  quern_unpack_weights(&op->weights, weights);
  return quern_status_success;
}

enum quern_status quern_run_fully_connected(const struct quern_fully_connected* op, size_t batch,
                                            const float* input, const float* residual,
                                            float* output, const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_check_and_run_rows(&op->weights, op->epilogue, batch, input, residual, output, NULL,
                                  0, threads);
}

void quern_delete_fully_connected(struct quern_fully_connected* op) { quern_free(op); }

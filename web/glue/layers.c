// The options of the f32 layers, and the few calls that JavaScript cannot make itself.
#include "quern.h"
#include "web/glue/describe.h"
#include "web/glue/window.h"

#define ACTIVATION_WORD(name) WORD(activation, name),
#define ACTIVATION                                                                        \
  FIELD(activation), QUERN_FOR_EACH_ACTIVATION(ACTIVATION_WORD) WORD(activation, none),   \
      FIELD(activation_parameters), FIELD(activation_parameter_count), FIELD(output_min), \
      FIELD(output_max)
#define EPILOGUE FIELD(input_channels), FIELD(output_channels), ACTIVATION, FIELD(residual_last)

OPTIONS(conv2d, EPILOGUE, WINDOW, EXPECTED_SHAPE, FIELD(groups), FIELD(algorithm),
        WORD(conv2d_algorithm, auto), WORD(conv2d_algorithm, direct),
        WORD(conv2d_algorithm, winograd23), WORD(conv2d_algorithm, winograd43),
        WORD(conv2d_algorithm, winograd63))

OPTIONS(conv_transpose2d, EPILOGUE, WINDOW, FIELD(groups), FIELD(output_padding_height),
        FIELD(output_padding_width))

OPTIONS(conv1d, EPILOGUE, FIELD(groups), FIELD(kernel_size), FIELD(stride), FIELD(dilation),
        FIELD(padding_before), FIELD(padding_after))

OPTIONS(fully_connected, EPILOGUE)

// The type of the weights is an argument of create, and no option.
EXPORT(create_half_fully_connected)
enum quern_status web_create_half_fully_connected(
    const struct quern_fully_connected_options* options, bool is_bfloat16, const void* weights,
    const float* bias, struct quern_fully_connected** op) {
  const enum quern_type type = is_bfloat16 ? quern_type_bf16 : quern_type_f16;
  return quern_create_typed_fully_connected(options, type, weights, bias, op);
}

OPTIONS(quantized_fully_connected, EPILOGUE, FIELD(format), WORD(weight_format, int8),
        WORD(weight_format, q8_0), WORD(weight_format, q4_0), WORD(weight_format, q4_k),
        WORD(weight_format, q6_k))

OPTIONS(lstm_cell, FIELD(input_channels), FIELD(hidden_channels), FIELD(gate_order),
        WORD(gate_order, ifgo), WORD(gate_order, iofg))

OPTIONS(gemm, FIELD(transpose_a), FIELD(transpose_b), FIELD(accumulate))

OPTIONS(max_pool2d, WINDOW, FIELD(channels), FIELD(ceil_mode))
OPTIONS(average_pool2d, WINDOW, FIELD(channels), FIELD(ceil_mode), FIELD(count_padding))
OPTIONS(global_average_pool2d, FIELD(channels))

OPTIONS(upsample2d, FIELD(channels), FIELD(output_height), FIELD(output_width), FIELD(scale_height),
        FIELD(scale_width), FIELD(mode), WORD(upsample_mode, nearest),
        ALIAS("nearest-exact", quern_upsample_mode_nearest), WORD(upsample_mode, bilinear),
        FIELD(coordinates), WORD(upsample_coordinates, half_pixel),
        WORD(upsample_coordinates, pytorch_half_pixel),
        WORD(upsample_coordinates, half_pixel_symmetric), WORD(upsample_coordinates, asymmetric),
        WORD(upsample_coordinates, align_corners), FIELD(rounding),
        ALIAS("round_prefer_floor", quern_upsample_rounding_half_down),
        ALIAS("round_prefer_ceil", quern_upsample_rounding_half_up), WORD(upsample_rounding, floor),
        WORD(upsample_rounding, ceil))

OPTIONS(transpose, FIELD(struct_size))
OPTIONS(softmax, FIELD(struct_size))
OPTIONS(layer_norm, FIELD(channels), FIELD(epsilon))
OPTIONS(rms_norm, FIELD(channels), FIELD(epsilon))
OPTIONS(activation_layer, ACTIVATION)

OPTIONS(binary, FIELD(operation), WORD(binary_operation, add), WORD(binary_operation, subtract),
        WORD(binary_operation, multiply), WORD(binary_operation, divide))

OPTIONS(rotary, FIELD(depth), FIELD(rotated_depth), FIELD(pairing), WORD(rotary_pairing, halves),
        WORD(rotary_pairing, interleaved))

OPTIONS(attention, FIELD(heads), FIELD(key_heads), FIELD(depth), FIELD(value_depth), FIELD(scale),
        FIELD(causal), FIELD(key_value_type), ALIAS("float32", quern_type_f32),
        ALIAS("float16", quern_type_f16), FIELD(mask), ALIAS("uint8", quern_attention_mask_boolean),
        ALIAS("float32", quern_attention_mask_additive))

// The strides of one of a run's five tensors, which last until the next run.
EXPORT(attention_strides)
const void* web_attention_strides(size_t tensor, size_t batch, size_t head, size_t row) {
  static struct quern_attention_strides strides[5];
  strides[tensor] = (struct quern_attention_strides){batch, head, row};
  return &strides[tensor];
}

EXPORT(exp) void web_run_exp(size_t count, const float* input, float* output) {
  quern_get_f32_vexp_config()->ukernel(count, input, output);
}

EXPORT(log) void web_run_log(size_t count, const float* input, float* output) {
  quern_get_f32_vlog_config()->ukernel(count, input, output);
}

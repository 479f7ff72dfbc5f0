#include "src/ops/nn/weight-formats.h"

#include "src/ops/common/buffers.h"
#include "src/ops/nn/geometry.h"
#include "src/ops/nn/quantization.h"
#include "src/ukernels/matmul/blocks/formats.h"
#include "src/ukernels/matmul/blocks/from-floats.h"

// NULL for a value that names no format.
static const struct quern_block_format* describe(enum quern_weight_format format) {
  static const struct quern_block_format int8 = {.depth = 1, .size = 1};
  switch (format) {
    case quern_weight_format_int8:
      return &int8;
    case quern_weight_format_q8_0:
      return &quern_q8_0_format;
    case quern_weight_format_q4_0:
      return &quern_q4_0_format;
    case quern_weight_format_q4_k:
      return &quern_q4_k_format;
    case quern_weight_format_q6_k:
      return &quern_q6_k_format;
  }
  return NULL;
}

enum quern_status quern_get_weight_block(enum quern_weight_format format, size_t* block_depth,
                                         size_t* block_size) {
  if (block_depth == NULL || block_size == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_block_format* block = describe(format);
  if (block == NULL) {
    return quern_status_invalid_enum;
  }
  *block_depth = block->depth;
  *block_size = block->size;
  return quern_status_success;
}

enum quern_status quern_measure_blocks(enum quern_weight_format format, size_t output_channels,
                                       size_t input_channels, size_t* size) {
  size_t block_depth, block_size;
  QUERN_RETURN_IF_ERROR(quern_get_weight_block(format, &block_depth, &block_size));
  QUERN_RETURN_IF_ERROR(quern_check_channels(input_channels, output_channels));
  if (input_channels % block_depth != 0) {
    return quern_status_partial_block;
  }
  *size = size_mul3(output_channels, input_channels / block_depth, block_size);
  const bool too_deep = format == quern_weight_format_int8 && input_channels > QUERN_MAX_INT8_DEPTH;
  return too_deep || !size_fits(*size, 1) ? quern_status_size_overflow : quern_status_success;
}

enum quern_status quern_check_weight_scales(enum quern_weight_format format, size_t output_channels,
                                            size_t size, const void* blocks, const float* scales) {
  if (format != quern_weight_format_int8) {
    const struct quern_block_format* block = describe(format);
    return quern_block_scales_are_finite(block, size / block->size, blocks)
               ? quern_status_success
               : quern_status_invalid_scale;
  }
  if (scales == NULL) {
    return quern_status_null_pointer;
  }
  for (size_t c = 0; c < output_channels; c++) {
    if (!quern_is_scale(scales[c])) {
      return quern_status_invalid_scale;
    }
  }
  return quern_status_success;
}

enum quern_status quern_quantize_weights(enum quern_weight_format format, size_t output_channels,
                                         size_t input_channels, const float* weights, void* blocks,
                                         float* scales) {
  size_t size = 0;
  QUERN_RETURN_IF_ERROR(quern_measure_blocks(format, output_channels, input_channels, &size));
  const bool is_int8 = format == quern_weight_format_int8;
  const bool is_q8_0 = format == quern_weight_format_q8_0;
  if (!is_int8 && !is_q8_0 && format != quern_weight_format_q4_0) {
    return quern_status_invalid_type;
  }
  const size_t count = size_mul(output_channels, input_channels);
  const struct quern_span spans[] = {
      quern_input_span(weights, size_mul(count, sizeof *weights)),
      quern_output_span(blocks, size),
      quern_output_span(scales, is_int8 ? size_mul(output_channels, sizeof *scales) : 0),
  };
  QUERN_RETURN_IF_ERROR(quern_check_spans(QUERN_COUNT_OF(spans), spans));
  // From 65520 up, a scale rounds to f16's infinity.
  if (!quern_all_below(count, weights, is_int8 ? INFINITY : is_q8_0 ? 65520 * 127 : 65520 * 8)) {
    return quern_status_invalid_scale;
  }
  if (is_int8) {
    for (size_t c = 0; c < output_channels; c++) {
      const size_t first = c * input_channels;
      scales[c] = quern_make_int8_row(input_channels, weights + first, (int8_t*)blocks + first);
    }
    return quern_status_success;
  }
  const struct quern_block_format* block = describe(format);
  for (size_t i = 0; i < count / block->depth; i++) {
    (is_q8_0 ? quern_make_q8_0_block : quern_make_q4_0_block)(weights + i * block->depth,
                                                              (uint8_t*)blocks + i * block->size);
  }
  return quern_status_success;
}

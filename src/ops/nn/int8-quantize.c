#include "quern/int8-quantize.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/quantization.h"
#include "src/ops/nn/row-map.h"
#include "src/ukernels/elementwise/i8_quantize/quantize.h"

struct quern_int8_quantizer {
  struct quern_int8_quantizer_options options;
  const struct quern_i8_quantize_config* kernels;
};

enum quern_status quern_create_int8_quantizer(const struct quern_int8_quantizer_options* options,
                                              struct quern_int8_quantizer** op) {
  struct quern_int8_quantizer_options o = quern_default_int8_quantizer_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_int8_quantizer_options, rounding), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(quern_check_quantize(o.quantization, o.rounding));
  struct quern_int8_quantizer* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_int8_quantizer){o, quern_get_i8_quantize_config()};
  *op = created;
  return quern_status_success;
}

static void quantize(const void* context, size_t count, const void* input, void* output) {
  const struct quern_int8_quantizer* op = context;
  op->kernels->quantize[op->options.rounding](count, input, output, op->options.quantization);
}

static void dequantize(const void* context, size_t count, const void* input, void* output) {
  const struct quern_int8_quantizer* op = context;
  op->kernels->dequantize(count, input, output, op->options.quantization);
}

enum quern_status quern_run_int8_quantize(const struct quern_int8_quantizer* op, size_t count,
                                          const float* input, int8_t* output,
                                          const struct quern_threads* threads) {
  const struct quern_row_map map = {quantize, op, sizeof *input, sizeof *output, 0, 0};
  return op == NULL ? quern_status_null_pointer
                    : quern_run_row_map(&map, count, input, output, threads);
}

enum quern_status quern_run_int8_dequantize(const struct quern_int8_quantizer* op, size_t count,
                                            const int8_t* input, float* output,
                                            const struct quern_threads* threads) {
  const struct quern_row_map map = {dequantize, op, sizeof *input, sizeof *output, 0, 0};
  return op == NULL ? quern_status_null_pointer
                    : quern_run_row_map(&map, count, input, output, threads);
}

void quern_delete_int8_quantizer(struct quern_int8_quantizer* op) { quern_free(op); }

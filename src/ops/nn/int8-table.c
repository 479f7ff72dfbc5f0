#include "quern/int8-table.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/quantization.h"
#include "src/ops/nn/row-map.h"
#include "src/ukernels/elementwise/i8_quantize/quantize.h"
#include "src/ukernels/elementwise/i8_table/table.h"

struct quern_int8_table {
  // By the input's bits, so the negative inputs come last.
  uint8_t table[256];
  const struct quern_i8_table_config* kernels;
};

enum quern_status quern_fill_int8_table(float (*function)(float), struct quern_quantization input,
                                        struct quern_quantization output, int8_t* table) {
  if (function == NULL || table == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(quern_check_quantization(input));
  QUERN_RETURN_IF_ERROR(quern_check_quantize(output, quern_int8_rounding_float));
  float values[256];
  for (int i = 0; i < 256; i++) {
    values[i] = function((float)(i + INT8_MIN - input.zero_point) * input.scale);
  }
  quern_get_i8_quantize_config()->quantize[quern_int8_rounding_float](256, values, table, output);
  return quern_status_success;
}

enum quern_status quern_create_int8_table(const struct quern_int8_table_options* options,
                                          struct quern_int8_table** op) {
  struct quern_int8_table_options o = quern_default_int8_table_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_int8_table_options, table), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_int8_table* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  memcpy(created->table, o.table + 128, 128);
  memcpy(created->table + 128, o.table, 128);
  created->kernels = quern_get_i8_table_config();
  *op = created;
  return quern_status_success;
}

static void look_up(const void* context, size_t count, const void* input, void* output) {
  const struct quern_int8_table* op = context;
  op->kernels->ukernel(count, input, output, op->table);
}

enum quern_status quern_run_int8_table(const struct quern_int8_table* op, size_t count,
                                       const int8_t* input, int8_t* output,
                                       const struct quern_threads* threads) {
  const struct quern_row_map map = {look_up, op, 1, 1, 0, 0};
  return op == NULL ? quern_status_null_pointer
                    : quern_run_row_map(&map, count, input, output, threads);
}

void quern_delete_int8_table(struct quern_int8_table* op) { quern_free(op); }

/* Any function of one int8, by a table: output = table[input + 128]. */
#ifndef QUERN_INT8_TABLE_H
#define QUERN_INT8_TABLE_H

#include <string.h>

#include "quern/int8.h"
#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

struct quern_int8_table_options {
  size_t struct_size;
  /* The outputs for −128 to 127. Default all 0. */
  int8_t table[256];
};

static inline struct quern_int8_table_options quern_default_int8_table_options(void) {
  struct quern_int8_table_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

/* Fills 256 entries from a function such as tanhf. Each input is dequantised, given to it, and
 * quantised with float rounding, all as in <quern/int8-quantize.h>. For a function that takes more
 * arguments, take those steps yourself. */
QUERN_API enum quern_status quern_fill_int8_table(float (*function)(float),
                                                  struct quern_quantization input,
                                                  struct quern_quantization output, int8_t* table);

struct quern_int8_table;

QUERN_API enum quern_status quern_create_int8_table(const struct quern_int8_table_options* options,
                                                    struct quern_int8_table** op);

/* The output may be the input. */
QUERN_API enum quern_status quern_run_int8_table(const struct quern_int8_table* op, size_t count,
                                                 const int8_t* input, int8_t* output,
                                                 const struct quern_threads* threads);

QUERN_API void quern_delete_int8_table(struct quern_int8_table* op);

QUERN_END_DECLARATIONS

#endif

// Between f32 and int8, as <quern/int8-quantize.h> defines it.
#ifndef QUERN_UKERNELS_I8_QUANTIZE_QUANTIZE_H
#define QUERN_UKERNELS_I8_QUANTIZE_QUANTIZE_H

#include "quern/int8.h"

QUERN_BEGIN_DECLARATIONS

struct quern_i8_quantize_config {
  const char* name;
  // By quern_int8_rounding.
  void (*quantize[2])(size_t count, const float* input, int8_t* output,
                      struct quern_quantization q);
  void (*dequantize)(size_t count, const int8_t* input, float* output, struct quern_quantization q);
};
const struct quern_i8_quantize_config* quern_get_i8_quantize_config(void);
const struct quern_i8_quantize_config* quern_list_i8_quantize_config(size_t index);

QUERN_END_DECLARATIONS

#endif

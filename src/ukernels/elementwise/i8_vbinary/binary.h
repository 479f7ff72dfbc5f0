// The arithmetic of <quern/int8-binary.h>, over two runs of one length. The output may be either.
#ifndef QUERN_UKERNELS_I8_VBINARY_BINARY_H
#define QUERN_UKERNELS_I8_VBINARY_BINARY_H

#include "quern/int8-binary.h"
#include "src/ukernels/requantize.h"

QUERN_BEGIN_DECLARATIONS

enum quern_binary_method {
  quern_binary_method_add_float,
  quern_binary_method_add_fixed,
  quern_binary_method_multiply_float,
  quern_binary_method_multiply_fixed,
  quern_binary_method_count
};

struct quern_binary_plan {
  enum quern_binary_method method;
  int32_t a_zero_point, b_zero_point, output_zero_point, min, max;
  // add_float: (a·a_factor + b·b_factor + offset) >> shift.
  int32_t a_factor, b_factor, offset;
  int shift;
  // multiply_float.
  float scale;
  // add_fixed has all three, and multiply_fixed the last.
  struct quern_fixed_multiplier a, b, output;
};

// For valid options.
struct quern_binary_plan quern_plan_binary(const struct quern_int8_binary_options* options);

struct quern_i8_vbinary_config {
  const char* name;
  void (*ukernels[quern_binary_method_count])(size_t count, const int8_t* a, const int8_t* b,
                                              int8_t* output, const struct quern_binary_plan* plan);
};
const struct quern_i8_vbinary_config* quern_get_i8_vbinary_config(void);
const struct quern_i8_vbinary_config* quern_list_i8_vbinary_config(size_t index);

QUERN_END_DECLARATIONS

#endif

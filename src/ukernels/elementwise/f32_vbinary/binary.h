// Arithmetic on two arrays, element by element. The output may be an input that does not repeat.
#ifndef QUERN_UKERNELS_F32_VBINARY_BINARY_H
#define QUERN_UKERNELS_F32_VBINARY_BINARY_H

#include "quern/binary.h"

// How far `spread` may write beyond its last row, in elements.
#define QUERN_SPREAD_SLACK 16

QUERN_BEGIN_DECLARATIONS

// Which operand has one value for a whole row.
enum quern_binary_form { quern_binary_form_arrays, quern_binary_form_a, quern_binary_form_b };

// An input's stride may be 0.
typedef void (*quern_f32_binary_rows_fn)(size_t rows, size_t count, const float* a, size_t a_stride,
                                         const float* b, size_t b_stride, float* output,
                                         size_t output_stride);

struct quern_f32_vbinary_config {
  const char* name;
  void (*add)(size_t count, const float* a, const float* b, float* output);
  void (*multiply)(size_t count, const float* a, const float* b, float* output);
  // By quern_binary_operation, and then by quern_binary_form.
  quern_f32_binary_rows_fn rows[4][3];
  // Fills each row of [rows][count] with input[row·stride].
  void (*spread)(size_t rows, size_t count, const float* input, size_t stride, float* output);
};
const struct quern_f32_vbinary_config* quern_get_f32_vbinary_config(void);
const struct quern_f32_vbinary_config* quern_list_f32_vbinary_config(size_t index);

QUERN_END_DECLARATIONS

#endif

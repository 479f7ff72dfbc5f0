// Winograd's products from weights that are not fully transformed: the kernel finishes them as it
// goes. For F(4, 3) that leaves a half or a quarter of the weights to read, which pays on small
// images, where reading them takes longer than using them.
#ifndef QUERN_UKERNELS_F32_WINOGRAD_PRODUCT_PRODUCT_H
#define QUERN_UKERNELS_F32_WINOGRAD_PRODUCT_PRODUCT_H

#include "quern/base.h"

// Input channels in a slice of the weights, which stays in L1 while every tile uses it.
#define QUERN_WINOGRAD_SLICE_DEPTH 32

QUERN_BEGIN_DECLARATIONS

// output(t, y, x, j) is the sum over k of input(t, y, x, k) times the weight of (k, j) at point
// (y, x), with the points of f32_winograd.
struct quern_winograd_product {
  // Along a side: 4 or 6.
  size_t points;
  // The tiles from `first` up to `end` take part in each row of points.
  struct {
    size_t first, end;
  } tiles[6];
  // At least 1.
  size_t depth;
  // Of outputs.
  size_t vectors;
  // input(t, y, x, k) is at
  // y·input_row_step + (k / lanes)·input_vector_step + (t·points + x)·lanes + k % lanes.
  const float* input;
  size_t input_row_step, input_vector_step;
  // [slice][vectors][weight_rows][the slice's depth][3][lanes]. There are 3 rows in plain weights,
  // and `points` in those already transformed down their columns.
  const float* weights;
  size_t weight_rows;
  // Laid out like the input.
  float* output;
  size_t output_row_step, output_vector_step;
};

struct quern_f32_winograd_product_config {
  const char* name;
  void (*ukernel)(const struct quern_winograd_product* product);
  size_t lanes;
  // Sums held in registers: tiles times points.
  size_t sums;
};
const struct quern_f32_winograd_product_config* quern_get_f32_winograd_product_config(void);
const struct quern_f32_winograd_product_config* quern_list_f32_winograd_product_config(
    size_t index);

QUERN_END_DECLARATIONS

#endif

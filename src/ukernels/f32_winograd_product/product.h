// Winograd's products for one row of points, from weights that are only transformed down their
// columns: the kernel finishes them in registers. That halves the weights of F(4, 3), which pays on
// small images, where reading them takes longer than using them.
#ifndef QUERN_UKERNELS_F32_WINOGRAD_PRODUCT_PRODUCT_H
#define QUERN_UKERNELS_F32_WINOGRAD_PRODUCT_PRODUCT_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

// output[t·tile_step + p·point_step + j] is the sum over k of input(t, p, k) times the weight of
// (k, j) at point p, with the points of f32_winograd.
struct quern_winograd_product {
  // 4 or 6.
  size_t points;
  size_t tiles;
  size_t depth;
  // Of outputs.
  size_t vectors;
  // input(t, p, k) is at (k / lanes)·input_vector_step + (t·points + p)·lanes + k % lanes.
  const float* input;
  size_t input_vector_step;
  // [vectors][depth][3][lanes].
  const float* weights;
  float* output;
  size_t tile_step, point_step;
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

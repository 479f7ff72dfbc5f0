// The ways to run a convolution. An algorithm may have several.
#ifndef QUERN_OPS_NN_CONV2D_METHOD_H
#define QUERN_OPS_NN_CONV2D_METHOD_H

#include "quern/conv2d.h"

QUERN_BEGIN_DECLARATIONS

// How far Winograd's weights are transformed when they are packed. f32_winograd_product finishes
// the plain and the half-transformed ones.
enum quern_weight_form { quern_plain_weights, quern_half_transformed, quern_fully_transformed };

struct quern_conv2d_method {
  enum quern_conv2d_algorithm algorithm;
  // Outputs along a side of a Winograd tile, or 0.
  size_t tile;
  enum quern_weight_form form;
};

enum { quern_conv2d_method_count = 7 };
extern const struct quern_conv2d_method quern_conv2d_methods[quern_conv2d_method_count];

// quern_create_conv2d, with `method` in place of the cost model's choice unless it is NULL. It lets
// tests reach the methods that other CPUs would choose.
enum quern_status quern_create_conv2d_by(const struct quern_conv2d_method* method,
                                         const struct quern_conv2d_options* options,
                                         const float* weights, const float* bias,
                                         struct quern_conv2d** op);

QUERN_END_DECLARATIONS

#endif

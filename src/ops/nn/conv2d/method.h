// The ways to run a convolution. An algorithm may have several.
#ifndef QUERN_OPS_NN_CONV2D_METHOD_H
#define QUERN_OPS_NN_CONV2D_METHOD_H

#include "quern/conv2d.h"

QUERN_BEGIN_DECLARATIONS

struct quern_conv2d_method {
  enum quern_conv2d_algorithm algorithm;
  const struct quern_conv2d_driver* driver;
  const void* setting;
};

// Each one, and then NULL.
const struct quern_conv2d_method* quern_list_conv2d_methods(size_t index);

// quern_create_conv2d, with `method` as the only choice unless it is NULL. It lets tests reach the
// methods that other CPUs would choose.
enum quern_status quern_create_conv2d_by(const struct quern_conv2d_method* method,
                                         const struct quern_conv2d_options* options,
                                         const float* weights, const float* bias,
                                         struct quern_conv2d** op);

QUERN_END_DECLARATIONS

#endif

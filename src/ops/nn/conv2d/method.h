// The ways to run a convolution. An algorithm may have several.
#ifndef QUERN_OPS_NN_CONV2D_METHOD_H
#define QUERN_OPS_NN_CONV2D_METHOD_H

#include "quern/conv2d.h"
#include "quern/int8-conv2d.h"

QUERN_BEGIN_DECLARATIONS

struct quern_conv2d_method {
  enum quern_conv2d_algorithm algorithm;
  const struct quern_conv2d_driver* driver;
  const void* setting;
};

// Each one, and then NULL.
const struct quern_conv2d_method* quern_list_conv2d_methods(size_t index);
const struct quern_conv2d_method* quern_list_int8_conv2d_methods(size_t index);

// The create calls, with `method` as the only choice unless it is NULL. It lets tests reach the
// methods that other CPUs would choose.
enum quern_status quern_create_conv2d_by(const struct quern_conv2d_method* method,
                                         const struct quern_conv2d_options* options,
                                         const float* weights, const float* bias,
                                         struct quern_conv2d** op);
enum quern_status quern_create_int8_conv2d_by(const struct quern_conv2d_method* method,
                                              const struct quern_int8_conv2d_options* options,
                                              const int8_t* weights, const float* weight_scales,
                                              const int32_t* bias, struct quern_int8_conv2d** op);

QUERN_END_DECLARATIONS

#endif

// From a layer's options to the epilogue that its kernels take.
#ifndef QUERN_OPS_NN_EPILOGUE_H
#define QUERN_OPS_NN_EPILOGUE_H

#include "quern/base.h"
#include "src/ukernels/epilogue.h"

QUERN_BEGIN_DECLARATIONS

// What the options of every f32 layer say of it.
struct quern_epilogue_options {
  float min, max;
  enum quern_activation activation;
  bool residual_last;
  const float* parameters;
  size_t parameter_count;
};

#define QUERN_EPILOGUE_OPTIONS_OF(o)                                       \
  (struct quern_epilogue_options) {                                        \
    (o)->output_min, (o)->output_max, (o)->activation, (o)->residual_last, \
        (o)->activation_parameters, (o)->activation_parameter_count        \
  }

// With no bias and no addend yet. PReLU's slopes are still the caller's.
enum quern_status quern_make_epilogue(struct quern_epilogue_options options, size_t channels,
                                      struct quern_epilogue* epilogue);

QUERN_END_DECLARATIONS

#endif

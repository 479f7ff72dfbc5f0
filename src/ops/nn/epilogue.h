// From a layer's options to the epilogue that its kernels take.
#ifndef QUERN_OPS_NN_EPILOGUE_H
#define QUERN_OPS_NN_EPILOGUE_H

#include "quern/base.h"
#include "src/ukernels/epilogue.h"

// With no bias and no addend yet.
static inline enum quern_status quern_make_epilogue(enum quern_activation activation, float min,
                                                    float max, struct quern_epilogue* epilogue) {
  if (!(min <= max)) {
    return quern_status_invalid_clamp;
  }
#define QUERN_OR_IS(name) || activation == quern_activation_##name
  if (!(activation == quern_activation_none QUERN_FOR_EACH_ACTIVATION(QUERN_OR_IS))) {
    return quern_status_invalid_enum;
  }
#undef QUERN_OR_IS
  *epilogue = (struct quern_epilogue){.activation = activation, .min = min, .max = max};
  return quern_status_success;
}

#endif

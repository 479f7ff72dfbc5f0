#include "src/ops/nn/conv2d/method.h"

#include "src/ops/common/arguments.h"
#include "src/ops/nn/conv2d/driver.h"
#include "src/ops/nn/conv2d/winograd.h"

#define WINOGRAD(name, tile, form)                         \
  {                                                        \
    quern_conv2d_algorithm_##name, &quern_winograd_driver, \
        &(const struct quern_winograd_setting) {           \
      tile, form                                           \
    }                                                      \
  }

static const struct quern_conv2d_method methods[] = {
    {quern_conv2d_algorithm_direct, &quern_depthwise_driver, NULL},
    {quern_conv2d_algorithm_direct, &quern_direct_driver, NULL},
    {quern_conv2d_algorithm_direct, &quern_planar_driver, NULL},
    WINOGRAD(winograd23, 2, quern_fully_transformed),
    WINOGRAD(winograd23, 2, quern_half_transformed),
    WINOGRAD(winograd43, 4, quern_fully_transformed),
    WINOGRAD(winograd43, 4, quern_half_transformed),
    WINOGRAD(winograd43, 4, quern_untransformed),
    WINOGRAD(winograd63, 6, quern_fully_transformed),
};

const struct quern_conv2d_method* quern_list_conv2d_methods(size_t index) {
  return index < QUERN_COUNT_OF(methods) ? &methods[index] : NULL;
}

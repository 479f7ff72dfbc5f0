// The arithmetic of <quern/int8-pooling.h>, over a region. Its weights and epilogue are not read.
#ifndef QUERN_UKERNELS_I8_POOL_POOL_H
#define QUERN_UKERNELS_I8_POOL_POOL_H

#include "quern/int8-pooling.h"
#include "src/ukernels/region.h"
#include "src/ukernels/requantize.h"

QUERN_BEGIN_DECLARATIONS

enum quern_pooling { quern_pooling_max, quern_pooling_average, quern_pooling_average_with_padding };

// The options of any of the three operators.
struct quern_pool_options {
  enum quern_pooling pooling;
  size_t channels, kernel_height, kernel_width, stride_height, stride_width;
  size_t dilation_height, dilation_width, padding_top, padding_left, padding_bottom, padding_right;
  struct quern_quantization input, output;
  int32_t output_min, output_max;
  enum quern_int8_rounding rounding;
};

enum quern_pool_method {
  quern_pool_method_max,
  // The mean of the stored values, with ties away from zero.
  quern_pool_method_divide,
  quern_pool_method_mean_float,
  quern_pool_method_mean_fixed,
  quern_pool_method_count
};

// The constants for one count of taps.
struct quern_pool_plan {
  int32_t min, max;
  // What a sum starts from.
  int32_t start;
  // divide: by `count`, whose reciprocal is `scale`. mean_float: sum·scale + offset.
  int32_t count;
  float scale, offset;
  // mean_fixed.
  struct quern_fixed_multiplier fixed;
  int32_t zero_point;
};

// These take valid options.
enum quern_pool_method quern_mean_method(enum quern_int8_rounding rounding);
enum quern_pool_method quern_window_method(const struct quern_pool_options* options);
struct quern_pool_plan quern_plan_pool(const struct quern_pool_options* options,
                                       enum quern_pool_method method, size_t taps);

struct quern_i8_pool_config {
  const char* name;
  void (*ukernels[quern_pool_method_count])(const struct quern_region* region,
                                            const struct quern_pool_plan* plan);
};
const struct quern_i8_pool_config* quern_get_i8_pool_config(void);
const struct quern_i8_pool_config* quern_list_i8_pool_config(size_t index);

QUERN_END_DECLARATIONS

#endif

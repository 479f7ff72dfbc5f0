#include <math.h>

#include "src/base/sizes.h"
#include "src/ukernels/channelwise/i8_pool/pool.h"

enum quern_pool_method quern_mean_method(enum quern_int8_rounding rounding) {
  return rounding == quern_int8_rounding_float ? quern_pool_method_mean_float
                                               : quern_pool_method_mean_fixed;
}

enum quern_pool_method quern_window_method(const struct quern_pool_options* options) {
  if (options->pooling == quern_pooling_max) {
    return quern_pool_method_max;
  }
  const bool keeps_quantization = options->input.scale == options->output.scale &&
                                  options->input.zero_point == options->output.zero_point;
  return keeps_quantization ? quern_pool_method_divide : quern_mean_method(options->rounding);
}

static struct quern_fixed_multiplier divided(struct quern_fixed_multiplier m, int32_t count) {
  const int shift = (int)size_min(ilogb(count), 31 + m.exponent);
  return (struct quern_fixed_multiplier){(uint32_t)(((uint64_t)m.q << shift) / (uint32_t)count),
                                         m.exponent - shift};
}

struct quern_pool_plan quern_plan_pool(const struct quern_pool_options* options,
                                       enum quern_pool_method method, size_t taps) {
  struct quern_pool_plan plan = {.min = options->output_min, .max = options->output_max};
  if (method == quern_pool_method_max) {
    return plan;
  }
  const struct quern_quantization input = options->input, output = options->output;
  plan.count = (int32_t)(options->pooling == quern_pooling_average_with_padding
                             ? options->kernel_height * options->kernel_width
                             : size_max(taps, 1));
  plan.start = (plan.count - (int32_t)taps) * input.zero_point;
  plan.scale = 1 / (float)plan.count;
  if (method == quern_pool_method_mean_float) {
    plan.scale *= input.scale / output.scale;
    plan.offset = (float)output.zero_point - (float)(plan.count * input.zero_point) * plan.scale;
  } else if (method == quern_pool_method_mean_fixed) {
    plan.start -= plan.count * input.zero_point;
    plan.fixed = divided(quern_split_multiplier((double)input.scale / output.scale), plan.count);
    plan.zero_point = output.zero_point;
  }
  return plan;
}

#include <math.h>

#include "src/ukernels/elementwise/i8_vbinary/binary.h"

static void plan_add(const struct quern_int8_binary_options* o, struct quern_binary_plan* plan) {
  const float a = o->a.scale / o->output.scale;
  const float b = o->b.scale / o->output.scale;
  if (o->rounding == quern_int8_rounding_float && fminf(a, b) >= 0x1p-10f && fmaxf(a, b) < 0x1p8f) {
    plan->method = quern_binary_method_add_float;
    plan->shift = 20 - ilogbf(fmaxf(a, b));
    plan->a_factor = (int32_t)lrintf(ldexpf(a, plan->shift));
    plan->b_factor = (int32_t)lrintf(ldexpf(b, plan->shift));
    plan->offset = (1 << (plan->shift - 1)) - plan->a_factor * o->a.zero_point -
                   plan->b_factor * o->b.zero_point;
    return;
  }
  const double twice_larger = 2.0 * fmaxf(o->a.scale, o->b.scale);
  plan->method = quern_binary_method_add_fixed;
  plan->a = quern_split_multiplier(o->a.scale / twice_larger);
  plan->b = quern_split_multiplier(o->b.scale / twice_larger);
  plan->output = quern_split_multiplier(twice_larger / (0x1p20 * o->output.scale));
}

static void plan_multiply(const struct quern_int8_binary_options* o,
                          struct quern_binary_plan* plan) {
  // From this scale on, any product but 0 saturates. Up to it, none overflows.
  const float largest = 256;
  if (o->rounding == quern_int8_rounding_float) {
    plan->method = quern_binary_method_multiply_float;
    plan->scale = fminf(o->a.scale * o->b.scale / o->output.scale, largest);
  } else {
    plan->method = quern_binary_method_multiply_fixed;
    plan->output =
        quern_split_multiplier(fmin((double)o->a.scale * o->b.scale / o->output.scale, largest));
  }
}

struct quern_binary_plan quern_plan_binary(const struct quern_int8_binary_options* options) {
  struct quern_binary_plan plan = {
      .a_zero_point = options->a.zero_point,
      .b_zero_point = options->b.zero_point,
      .output_zero_point = options->output.zero_point,
      .min = options->output_min,
      .max = options->output_max,
  };
  if (options->operation == quern_binary_operation_add) {
    plan_add(options, &plan);
  } else {
    plan_multiply(options, &plan);
  }
  return plan;
}

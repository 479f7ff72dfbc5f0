#include "src/ops/nn/epilogue.h"

#include "src/base/sizes.h"
#include "src/ops/common/arguments.h"
#include "src/ukernels/elementwise/f32_activation/activation.h"

static bool is_known(enum quern_activation activation) {
#define OR_IS(name) || activation == quern_activation_##name
  return activation == quern_activation_none QUERN_FOR_EACH_ACTIVATION(OR_IS);
#undef OR_IS
}

static bool takes(enum quern_activation activation, size_t parameter_count, size_t channels) {
  switch (activation) {
    case quern_activation_hardsigmoid:
      return parameter_count <= 2;
    case quern_activation_leaky_relu:
      return parameter_count <= 1;
    case quern_activation_prelu:
      return parameter_count == 1 || parameter_count == channels;
    default:
      return parameter_count == 0;
  }
}

static enum quern_status check(const struct quern_epilogue_options* options, size_t channels) {
  if (!(options->min <= options->max)) {
    return quern_status_invalid_clamp;
  }
  if (!is_known(options->activation)) {
    return quern_status_invalid_enum;
  }
  if (!takes(options->activation, options->parameter_count, channels)) {
    return quern_status_invalid_parameter;
  }
  if (!size_fits(options->parameter_count, sizeof(float))) {
    return quern_status_size_overflow;
  }
  if (options->parameters == NULL && options->parameter_count != 0) {
    return quern_status_null_pointer;
  }
  for (size_t i = 0; i < options->parameter_count; i++) {
    if (!isfinite(options->parameters[i])) {
      return quern_status_invalid_parameter;
    }
  }
  return quern_status_success;
}

enum quern_status quern_make_epilogue(struct quern_epilogue_options options, size_t channels,
                                      struct quern_epilogue* epilogue) {
  QUERN_RETURN_IF_ERROR(check(&options, channels));
  const size_t count = options.parameter_count;
  const bool shares_slope = options.activation == quern_activation_prelu && count == 1;
  const float default_slope = options.activation == quern_activation_hardsigmoid ? 1.0f / 6 : 0.01f;
  *epilogue = (struct quern_epilogue){
      .min = options.min,
      .max = options.max,
      .activation = shares_slope ? quern_activation_leaky_relu : options.activation,
      .slope = count > 0 ? options.parameters[0] : default_slope,
      .offset = count > 1 ? options.parameters[1] : 0.5f,
      .activate = quern_get_f32_activation_config()->ukernel,
  };
  if (epilogue->activation == quern_activation_prelu) {
    epilogue->slopes = options.parameters;
  }
  // With nothing between the two places, the earlier one is the faster.
  epilogue->addend_last = options.residual_last &&
                          (options.activation != quern_activation_none || quern_clamps(epilogue));
  return quern_status_success;
}

#ifndef QUERN_TEST_REFERENCES_EPILOGUE_H
#define QUERN_TEST_REFERENCES_EPILOGUE_H

#include <algorithm>
#include <cmath>

#include "quern/activation.h"

namespace quern::test {

#define QUERN_ACTIVATION_AND_COMMA(name) quern_activation_##name,
inline constexpr quern_activation kActivations[] = {
    QUERN_FOR_EACH_ACTIVATION(QUERN_ACTIVATION_AND_COMMA)};
#undef QUERN_ACTIVATION_AND_COMMA

// Of any f32 layer's options, `o`.
template <typename Options>
double ReferenceActivation(const Options& o, double x, size_t channel) {
  const auto parameter = [&](size_t index, double otherwise) {
    return index < o.activation_parameter_count ? o.activation_parameters[index] : otherwise;
  };
  switch (o.activation) {
    case quern_activation_none:
      break;
    case quern_activation_sigmoid:
      return 1 / (1 + std::exp(-x));
    case quern_activation_tanh:
      return std::tanh(x);
    case quern_activation_gelu:
      return x / 2 * std::erfc(-x / std::sqrt(2.0));
    case quern_activation_gelu_tanh:
      return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
    case quern_activation_silu:
      return x / (1 + std::exp(-x));
    case quern_activation_hardswish:
      return x * std::clamp(x + 3, 0.0, 6.0) / 6;
    case quern_activation_hardsigmoid:
      return std::clamp(parameter(0, 1.0 / 6) * x + parameter(1, 0.5), 0.0, 1.0);
    case quern_activation_leaky_relu:
      return x < 0 ? parameter(0, 0.01) * x : x;
    case quern_activation_prelu:
      return x < 0 ? parameter(channel, o.activation_parameters[0]) * x : x;
  }
  return x;
}

// `sum` has the bias in it.
template <typename Options>
double ReferenceEpilogue(const Options& o, double sum, double residual, size_t channel) {
  const double y = ReferenceActivation(o, o.residual_last ? sum : sum + residual, channel);
  return std::clamp<double>(y, o.output_min, o.output_max) + (o.residual_last ? residual : 0);
}

}  // namespace quern::test

#endif

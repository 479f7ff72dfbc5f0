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

inline double ReferenceActivation(quern_activation activation, double x) {
  switch (activation) {
    case quern_activation_none:
      break;
    case quern_activation_sigmoid:
      return 1 / (1 + std::exp(-x));
    case quern_activation_tanh:
      return std::tanh(x);
  }
  return x;
}

// `sum` has the bias and the residual in it.
inline double ReferenceEpilogue(double sum, quern_activation activation, double min, double max) {
  return std::isnan(sum) ? sum : std::clamp(ReferenceActivation(activation, sum), min, max);
}

}  // namespace quern::test

#endif

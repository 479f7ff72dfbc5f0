// The arithmetic of quern/int8.h, from its definition.
#ifndef QUERN_TEST_REFERENCES_INT8_H
#define QUERN_TEST_REFERENCES_INT8_H

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "quern/int8-gemm-ukernel.h"

namespace quern::test {

inline double ScaleByFixedRounding(int32_t sum, double multiplier) {
  int exponent = 0;
  int64_t q = std::llround(std::ldexp(std::frexp(multiplier, &exponent), 31));
  if (q == int64_t{1} << 31) {
    q /= 2;
    exponent++;
  }
  if (exponent < -31) {
    return 0;
  }
  const __int128 product = __int128{sum} * q * (__int128{1} << std::clamp(exponent, 0, 60));
  const auto high = static_cast<double>((product + (1 << 30)) >> 31);
  return std::round(std::ldexp(high, std::min(exponent, 0)));
}

// `products` is Σ (input − zero point)·weight.
inline int8_t ReferenceRequantize(const quern_requantization& r, size_t channel, int64_t products) {
  const auto sum = static_cast<int32_t>(products + (r.bias != nullptr ? r.bias[channel] : 0));
  const float weight_scale = r.weight_scales[channel];
  const double scaled =
      r.rounding == quern_int8_rounding_float
          ? std::nearbyint(static_cast<float>(sum) *
                           (r.input.scale * weight_scale / r.output.scale))
          : ScaleByFixedRounding(sum, double{r.input.scale} * weight_scale / r.output.scale);
  return static_cast<int8_t>(
      std::clamp<double>(scaled + r.output.zero_point, r.output_min, r.output_max));
}

}  // namespace quern::test

#endif

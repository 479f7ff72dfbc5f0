// Seeded int8 data and quantisations that reach the ends of every range.
#ifndef QUERN_TEST_SUPPORT_INT8_H
#define QUERN_TEST_SUPPORT_INT8_H

#include <cmath>
#include <vector>

#include "quern/int8-gemm-ukernel.h"
#include "test/support/random.h"

namespace quern::test {

// A quarter are −128 or 127, whose products overflow 16 bits in pairs.
inline std::vector<int8_t> FullRangeInt8(Random& random, size_t count) {
  std::vector<int8_t> values(count);
  for (int8_t& value : values) {
    const uint32_t bits = random.Bits();
    value = static_cast<int8_t>(bits >> 30 != 0 ? bits >> 16 : 127 + (bits >> 16 & 1));
  }
  return values;
}

// Its scales spread sums of `depth` products over the output's range. A few channels have a power
// of two, which makes ties, or a scale or a bias that is extreme.
struct RandomRequantization : quern_requantization {
  RandomRequantization(Random& random, size_t channels, size_t depth)
      : quern_requantization(quern_default_requantization()) {
    const auto zero_point = [&] { return random.Pick({-128, 127, 0, -3, 50}); };
    input = {random.Pick({0.5f, 0.0213f}), zero_point()};
    output = {random.Pick({0.25f, 0.377f}), zero_point() / 2};
    output_min = random.Pick({-128, -128, output.zero_point});
    output_max = random.Pick({127, 127, 100});
    rounding = random.Pick({quern_int8_rounding_float, quern_int8_rounding_fixed});
    const float typical =
        0.005f / std::sqrt(static_cast<float>(depth + 1)) * output.scale / input.scale;
    for (size_t c = 0; c < channels; c++) {
      const float power = std::ldexp(1.0f, std::ilogb(typical));
      scales.push_back(random.Between(0, 9) != 0
                           ? random.Pick({typical * random.Float(0.5f, 2), power})
                           : random.Pick({1e-12f, 3e-8f, 0.7f, 5.0f, 1e9f}));
      biases.push_back(static_cast<int32_t>(random.Bits()) >> random.Pick({0, 16, 16, 16, 20, 20}));
    }
    weight_scales = scales.data();
    bias = random.Between(0, 3) != 0 ? biases.data() : nullptr;
  }
  RandomRequantization(const RandomRequantization&) = delete;
  RandomRequantization& operator=(const RandomRequantization&) = delete;

  // Keeps every multiplier below 1, or for `fixed` below 1/2.
  void Shrink() {
    const float most = rounding == quern_int8_rounding_float ? 0.999f : 0.499f;
    for (float& scale : scales) {
      scale = std::min(scale, most * output.scale / input.scale);
    }
  }

  template <typename Options>
  void CopyTo(Options& options) const {
    options.input = input;
    options.output = output;
    options.output_min = output_min;
    options.output_max = output_max;
    options.rounding = rounding;
  }

  std::vector<float> scales;
  std::vector<int32_t> biases;
};

}  // namespace quern::test

#endif

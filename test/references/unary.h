// The contract of each f32 unary family, under the family's name.
#ifndef QUERN_TEST_REFERENCES_UNARY_H
#define QUERN_TEST_REFERENCES_UNARY_H

#include <algorithm>
#include <cmath>
#include <vector>

#include "test/support/floats.h"

namespace quern::test {

struct UnaryContract {
  double (*exact)(double);
  double max_ulp;
  // The range in which the function does something, for random and evenly spaced inputs.
  float low;
  float high;
  // No output may leave these.
  float min_output;
  float max_output;
  bool odd;
  // Inputs whose result is exactly the rounded true one, sign included.
  std::vector<float> exact_inputs;
  // Below this input the bound is absolute, and `max_ulp` stands for `tail_error`.
  float tail_start = -INFINITY;
  double tail_error = 0;

  // In ULPs, to be held against `max_ulp`.
  double Error(float x, float y, double truth) const {
    return x < tail_start && std::isfinite(y) ? std::abs(y - truth) / tail_error * max_ulp
                                              : UlpError(y, truth);
  }
};

namespace contracts {

inline UnaryContract f32_vtanh() {
  return {[](double x) { return std::tanh(x); },
          5,
          -10,
          10,
          -1,
          1,
          true,
          {0.0f, -0.0f, INFINITY, -INFINITY, 100, -100, 0x1p-149f}};
}

inline UnaryContract f32_vlog() {
  return {[](double x) { return std::log(x); },
          2,
          0,
          4,
          -INFINITY,
          INFINITY,
          false,
          // The last two are the floors of Whisper's and Kaldi's features.
          {0.0f, -0.0f, 1, 2, INFINITY, 1e-10f, 0x1p-23f}};
}

inline UnaryContract f32_vexp() {
  return {[](double x) { return std::exp(x); },
          2,
          -105,
          90,
          0,
          INFINITY,
          false,
          // The last is the first that overflows.
          {0.0f, -0.0f, INFINITY, -INFINITY, -104, -1000, 1000, 88.72284f}};
}

inline UnaryContract f32_vsigmoid() {
  return {[](double x) { return 1 / (1 + std::exp(-x)); },          4, -105, 20, 0, 1, false,
          {0.0f, -0.0f, INFINITY, -INFINITY, -104, -1000, 18, 1000}};
}

// x times a weight that vanishes faster than x grows.
inline double Gated(double x, double weight) { return weight == 0 ? 0 : x * weight; }

inline UnaryContract f32_vsilu() {
  const auto exact = [](double x) { return Gated(x, 1 / (1 + std::exp(-x))); };
  return {exact,    4,        -90,   20,
          -0.2785f, INFINITY, false, {0.0f, INFINITY, -INFINITY, 18, 1e30f, -1e30f},
          -87,      2e-36};
}

inline UnaryContract f32_vgelu() {
  const auto exact = [](double x) { return Gated(x, std::erfc(-x / std::sqrt(2.0)) / 2); };
  return {exact,  10,       -7,    7,
          -0.17f, INFINITY, false, {0.0f, INFINITY, -INFINITY, 6, 1e30f, -1e30f},
          -1,     0x1p-23};
}

inline UnaryContract f32_vgelu_tanh() {
  // (1 + tanh u)/2 is 1/(1 + e^−2u), which does not cancel.
  const auto exact = [](double x) {
    const double u = std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x);
    return Gated(x, 1 / (1 + std::exp(-2 * u)));
  };
  return {exact,    6,        -11,   7,
          -0.1701f, INFINITY, false, {0.0f, INFINITY, -INFINITY, 6, 1e30f, -1e30f},
          -1,       0x1p-23};
}

// Of src/simd/math.h.
inline UnaryContract vf32_erf() {
  return {[](double x) { return std::erf(x); },
          2,
          -4.5f,
          4.5f,
          -1,
          1,
          true,
          {0.0f, -0.0f, INFINITY, -INFINITY, 4, -100, 0x1p-149f}};
}

inline UnaryContract vf32_hardswish() {
  return {[](double x) { return x <= -3 ? -0.0 : x * std::min(x + 3, 6.0) / 6; },
          4,
          -4,
          4,
          -0.3750001f,
          INFINITY,
          false,
          {0.0f, -0.0f, INFINITY, -INFINITY, -3, 3, 100}};
}

}  // namespace contracts
}  // namespace quern::test

#endif

// The contract of each f32 unary family, under the family's name.
#ifndef QUERN_TEST_REFERENCES_UNARY_H
#define QUERN_TEST_REFERENCES_UNARY_H

#include <cmath>
#include <vector>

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

}  // namespace contracts
}  // namespace quern::test

#endif

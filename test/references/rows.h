// Softmax, the norms and rotary embedding in f64, each with the bound that its header states.
#ifndef QUERN_TEST_REFERENCES_ROWS_H
#define QUERN_TEST_REFERENCES_ROWS_H

#include <algorithm>
#include <cmath>
#include <vector>

namespace quern::test {

struct Bounded {
  double value;
  double bound;

  bool Admits(float actual) const {
    return std::isnan(value) ? std::isnan(actual) : std::abs(actual - value) <= bound;
  }
};
using BoundedRow = std::vector<Bounded>;

inline BoundedRow ReferenceSoftmax(const std::vector<float>& x) {
  double largest = -INFINITY;
  for (const float value : x) {
    largest = std::fmax(largest, value);
  }
  double sum = 0;
  for (const float value : x) {
    sum += std::exp(value - largest);
  }
  BoundedRow y;
  for (const float value : x) {
    const double p = std::exp(value - largest) / sum;
    y.push_back({p, std::isinf(value) ? 0 : (2 * (largest - value) + 64) * 0x1p-24 * p + 0x1p-126});
  }
  return y;
}

// (x − center)/√(the mean of its square + epsilon).
inline std::vector<double> Standardized(const std::vector<float>& x, bool centers, float epsilon) {
  const auto count = static_cast<double>(x.size());
  // From the first element, so that equal values leave exactly nothing.
  std::vector<double> z(x.begin(), x.end());
  double mean = 0;
  for (double& value : z) {
    value -= centers ? x[0] : 0;
    mean += centers ? value / count : 0;
  }
  double square = epsilon;
  for (double& value : z) {
    value -= mean;
    square += value * value / count;
  }
  for (double& value : z) {
    value = !std::isfinite(square) ? NAN : square == 0 ? 0 : value / std::sqrt(square);
  }
  return z;
}

inline BoundedRow ReferenceLayerNorm(const std::vector<float>& x, const float* weight,
                                     const float* bias, float epsilon) {
  BoundedRow y;
  for (const double z : Standardized(x, true, epsilon)) {
    const double w = weight != nullptr ? weight[y.size()] : 1;
    const double value = z * w + (bias != nullptr ? bias[y.size()] : 0);
    y.push_back({value, (64 * (1 + std::abs(z)) * std::abs(w) + std::abs(value)) * 0x1p-24});
  }
  return y;
}

inline BoundedRow ReferenceRmsNorm(const std::vector<float>& x, const float* weight,
                                   float epsilon) {
  BoundedRow y;
  for (const double z : Standardized(x, false, epsilon)) {
    const double w = weight != nullptr ? weight[y.size()] : 1;
    y.push_back({z * w, 16 * 0x1p-24 * std::abs(z * w) + 0x1p-100 * (1 + std::abs(w))});
  }
  return y;
}

inline BoundedRow ReferenceRotary(const std::vector<float>& x, size_t pairs, bool interleaved,
                                  const float* cosines, const float* sines) {
  BoundedRow y;
  for (const float value : x) {
    y.push_back({value, 0});
  }
  const auto sum = [](double a, double b) {
    return Bounded{a + b, (std::abs(a) + std::abs(b)) * 0x1p-23 + 0x1p-149};
  };
  for (size_t i = 0; i < pairs; i++) {
    const size_t first = interleaved ? 2 * i : i;
    const size_t second = interleaved ? first + 1 : first + pairs;
    const double a = x[first];
    const double b = x[second];
    y[first] = sum(a * cosines[i], -b * sines[i]);
    y[second] = sum(b * cosines[i], a * sines[i]);
  }
  return y;
}

}  // namespace quern::test

#endif

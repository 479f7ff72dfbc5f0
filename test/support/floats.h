// Float formats and error measures, from their definitions.
#ifndef QUERN_TEST_SUPPORT_FLOATS_H
#define QUERN_TEST_SUPPORT_FLOATS_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace quern::test {

inline uint32_t BitsOf(float value) {
  uint32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline float FloatOf(uint32_t bits) {
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// |actual − exact| in units of the last place of `exact` as a float. A NaN or an infinity on one
// side only is infinitely wrong.
inline double UlpError(float actual, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (!std::isfinite(actual) || !std::isfinite(rounded)) {
    return actual == rounded || (std::isnan(actual) && std::isnan(rounded)) ? 0 : INFINITY;
  }
  return std::ldexp(std::abs(actual - exact), 23 - std::max(std::ilogb(exact), -126));
}

// A 16-bit binary format, with 15 − fraction_bits bits of exponent.
struct Format16 {
  int fraction_bits;

  int Bias() const { return (1 << (14 - fraction_bits)) - 1; }
  int Infinity() const { return 0x7FFF >> fraction_bits << fraction_bits; }

  float Decode(uint16_t bits) const {
    const int magnitude = bits & 0x7FFF;
    const int exponent = std::max(magnitude >> fraction_bits, 1);
    const int significand = magnitude - ((exponent - 1) << fraction_bits);
    float value = std::ldexp(static_cast<float>(significand), exponent - Bias() - fraction_bits);
    if (magnitude >= Infinity()) {
      value = magnitude == Infinity() ? INFINITY : NAN;
    }
    return bits == magnitude ? value : -value;
  }

  // To nearest, ties to even.
  uint16_t Encode(double value) const {
    int magnitude = std::isnan(value) ? 0x7FFF : Infinity();
    if (std::abs(value) < std::ldexp(2.0, Bias())) {
      const int exponent = std::max(std::ilogb(value), 1 - Bias());
      const double significand =
          std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent));
      magnitude = ((exponent + Bias() - 1) << fraction_bits) + static_cast<int>(significand);
    }
    return static_cast<uint16_t>(magnitude | (std::signbit(value) ? 0x8000 : 0));
  }
};
inline constexpr Format16 kF16{10};
inline constexpr Format16 kBf16{7};

// max|actual − expected| / max|expected|. NaN if either holds one, or if their sizes differ.
template <typename Actual, typename Expected>
double PeakRelativeError(const Actual& actual, const Expected& expected) {
  if (actual.size() != expected.size()) {
    return NAN;
  }
  double worst = 0;
  double peak = 0;
  for (size_t i = 0; i < expected.size(); i++) {
    const double error = std::abs(static_cast<double>(actual[i]) - expected[i]);
    if (std::isnan(error)) {
      return NAN;
    }
    worst = std::max(worst, error);
    peak = std::max(peak, std::abs(static_cast<double>(expected[i])));
  }
  return worst == 0 ? 0 : worst / peak;
}

}  // namespace quern::test

#endif

// TFLM's microfrontend, stage by stage, in wide integers with each wrap written out.
#ifndef QUERN_TEST_REFERENCES_MICRO_FRONTEND_H
#define QUERN_TEST_REFERENCES_MICRO_FRONTEND_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace quern::test::micro {

using Integers = std::vector<int64_t>;

inline int64_t I16(int64_t a) { return static_cast<int16_t>(a); }
inline int64_t U32(int64_t a) { return static_cast<uint32_t>(a); }
inline int Digits(int64_t a) { return a == 0 ? 0 : 64 - __builtin_clzll(a); }
inline int64_t Power(int exponent) { return int64_t{1} << exponent; }

struct Complex {
  int64_t re, im;

  Complex operator+(Complex z) const { return {I16(re + z.re), I16(im + z.im)}; }
  Complex operator-(Complex z) const { return {I16(re - z.re), I16(im - z.im)}; }
  // In Q15.
  Complex operator*(Complex z) const {
    return {I16((re * z.re - im * z.im + 16384) >> 15), I16((re * z.im + im * z.re + 16384) >> 15)};
  }
};
inline constexpr Complex kHalf = {16383, 0};
inline constexpr Complex kQuarter = {8191, 0};

inline Complex Unit(double angle) {
  return {static_cast<int64_t>(std::floor(0.5 + 32767 * std::cos(angle))),
          static_cast<int64_t>(std::floor(0.5 + 32767 * std::sin(angle)))};
}

// Transforms the n elements z[0], z[stride], ... into `out`.
// NOLINTNEXTLINE(misc-no-recursion)
inline void Transform(const Complex* z, size_t stride, size_t n, Complex* out) {
  if (n == 1) {
    out[0] = z[0];
    return;
  }
  const size_t radix = n % 4 == 0 ? 4 : 2;
  const size_t m = n / radix;
  for (size_t q = 0; q < radix; q++) {
    Transform(z + q * stride, stride * radix, m, out + q * m);
  }
  for (size_t k = 0; k < m; k++) {
    const auto term = [&](size_t q) {
      const Complex scaled = out[k + q * m] * (radix == 4 ? kQuarter : kHalf);
      const double turns = static_cast<double>(q * k) / static_cast<double>(n);
      return q == 0 ? scaled : scaled * Unit(-2 * M_PI * turns);
    };
    const Complex a = term(0);
    const Complex b = term(1);
    if (radix == 2) {
      out[k] = a + b;
      out[k + m] = a - b;
      continue;
    }
    const Complex c = term(2);
    const Complex d = term(3);
    const Complex times_j = {-(b - d).im, (b - d).re};
    out[k] = (a + c) + (b + d);
    out[k + m] = (a - c) - times_j;
    out[k + 2 * m] = (a + c) - (b + d);
    out[k + 3 * m] = (a - c) + times_j;
  }
}

struct Spectrum {
  int shift;
  // Bin 0 is never used, and is left at 0.
  Integers energy;
};

inline Spectrum ReferenceSpectrum(const int16_t* samples, const std::vector<int16_t>& window,
                                  size_t fft_size) {
  Integers v(fft_size);
  int64_t peak = 0;
  for (size_t n = 0; n < window.size(); n++) {
    v[n] = (int64_t{samples[n]} * window[n]) >> 12;
    peak = v[n] == -32768 ? peak : std::max(peak, std::abs(v[n]));
  }
  const size_t m = fft_size / 2;
  Spectrum result = {15 - Digits(peak), Integers(m)};
  std::vector<Complex> packed(m);
  std::vector<Complex> z(m);
  for (size_t n = 0; n < m; n++) {
    packed[n] = {I16(v[2 * n] * Power(result.shift)), I16(v[2 * n + 1] * Power(result.shift))};
  }
  Transform(packed.data(), 1, m, z.data());
  const auto energy = [](int64_t re, int64_t im) { return re * re + im * im; };
  for (size_t k = 1; k <= m / 2; k++) {
    const Complex a = z[k] * kHalf;
    const Complex b = Complex{z[m - k].re, I16(-z[m - k].im)} * kHalf;
    const Complex e = a + b;
    const Complex o =
        (a - b) * Unit(-M_PI * (static_cast<double>(k) / static_cast<double>(m) + 0.5));
    result.energy[k] = energy((e.re + o.re) >> 1, (e.im + o.im) >> 1);
    result.energy[m - k] = energy((e.re - o.re) >> 1, (o.im - e.im) >> 1);
  }
  return result;
}

inline int64_t ReferenceRoot(int64_t sum) {
  auto root = static_cast<int64_t>(std::sqrt(static_cast<double>(sum)));
  root += sum - root * root > root ? 1 : 0;
  return sum < Power(32) ? std::min<int64_t>(root, 65535) : root;
}

// Updates `level`. The rate and the share to keep are Q14.
inline int64_t ReferenceSubtraction(int64_t y, int bits, int64_t rate, int64_t keep,
                                    int64_t& level) {
  const int64_t big = U32(y << bits);
  level = U32((big * rate + level * (16384 - rate)) >> 14);
  return std::max(std::max<int64_t>(big - level, 0) >> bits, U32((y * keep) >> 14));
}

// One octave's parabola, at a level in that octave.
inline int64_t ReferenceGain(int64_t level, int64_t c0, int64_t c1, int64_t c2) {
  const int64_t f = ((level << 10) >> (Digits(level) - 1)) - 1024;
  return I16(c0 + (static_cast<int32_t>((((c2 * f) >> 5) + 32 * c1) * f + 16384) >> 15));
}

inline int64_t ReferenceShrink(int64_t y, int64_t gain, int snr_shift) {
  const auto q = static_cast<uint32_t>(static_cast<uint64_t>(y) * U32(gain) >> snr_shift);
  return q < 8192 ? (q * q) >> 20 : (q >> 6) - 64;
}

}  // namespace quern::test::micro

#endif

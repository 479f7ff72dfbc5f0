// The int8 layers that have no weights, from the definitions in their public headers.
#ifndef QUERN_TEST_REFERENCES_INT8_LAYERS_H
#define QUERN_TEST_REFERENCES_INT8_LAYERS_H

#include <numeric>
#include <vector>

#include "quern/int8-binary.h"
#include "src/ukernels/channelwise/i8_pool/pool.h"
#include "test/references/int8.h"

namespace quern::test {

inline int8_t Clamped(double value, int32_t min = -128, int32_t max = 127) {
  return static_cast<int8_t>(std::clamp<double>(value, min, max));
}

inline double ReferenceSum(const quern_int8_binary_options& o, int32_t a, int32_t b) {
  const float ratios[] = {o.a.scale / o.output.scale, o.b.scale / o.output.scale};
  const auto [smaller, larger] = std::minmax(ratios[0], ratios[1]);
  if (o.rounding == quern_int8_rounding_float && smaller >= 1.0 / 1024 && larger < 256) {
    double power = 1;
    while (larger * power < 0x1p20) {
      power *= 2;
    }
    const double sum = a * std::rint(ratios[0] * power) + b * std::rint(ratios[1] * power);
    return std::floor(sum / power + 0.5);
  }
  const double t = 2.0 * std::max(o.a.scale, o.b.scale);
  const double sum = ScaleByFixedRounding(a * (1 << 20), o.a.scale / t) +
                     ScaleByFixedRounding(b * (1 << 20), o.b.scale / t);
  return ScaleByFixedRounding(static_cast<int32_t>(sum), t / (0x1p20 * o.output.scale));
}

inline int8_t ReferenceBinary(const quern_int8_binary_options& o, int32_t a, int32_t b) {
  a -= o.a.zero_point;
  b -= o.b.zero_point;
  if (o.operation == quern_binary_operation_add) {
    return Clamped(ReferenceSum(o, a, b) + o.output.zero_point, o.output_min, o.output_max);
  }
  // A product is a layer with one weight.
  const quern_requantization layer = {sizeof layer, &o.b.scale,   nullptr,      o.a,
                                      o.output,     o.output_min, o.output_max, o.rounding};
  return ReferenceRequantize(layer, 0, int64_t{a} * b);
}

// Of `count` stored values whose total is `sum`.
inline int8_t ReferenceMean(const quern_pool_options& o, int64_t sum, int64_t count) {
  if (o.rounding == quern_int8_rounding_float) {
    const float m = o.input.scale / o.output.scale * (1 / static_cast<float>(count));
    const float offset = static_cast<float>(o.output.zero_point) -
                         static_cast<float>(count * o.input.zero_point) * m;
    return Clamped(std::rint(static_cast<float>(sum) * m + offset), o.output_min, o.output_max);
  }
  int e = 0;
  int64_t q = std::llround(std::ldexp(std::frexp(double{o.input.scale} / o.output.scale, &e), 31));
  e += static_cast<int>(q >> 31);
  q = e < -31 ? 0 : q >> (q >> 31);
  const int k = std::clamp(31 + e, 0, static_cast<int>(std::log2(count)));
  const __int128 shifted = __int128{sum - count * o.input.zero_point} * (1 << std::max(e - k, 0));
  const auto high = static_cast<double>((shifted * ((q << k) / count) + (1 << 30)) >> 31);
  return Clamped(std::round(std::ldexp(high, std::min(e - k, 0))) + o.output.zero_point,
                 o.output_min, o.output_max);
}

// `values` are those of the window that lie inside the image.
inline int8_t ReferencePool(const quern_pool_options& o, std::vector<int32_t> values) {
  if (o.pooling == quern_pooling_max) {
    values.push_back(-128);
    return Clamped(*std::max_element(values.begin(), values.end()), o.output_min, o.output_max);
  }
  if (o.pooling == quern_pooling_average_with_padding) {
    values.resize(o.kernel_height * o.kernel_width, o.input.zero_point);
  }
  if (values.empty()) {
    return Clamped(o.output.zero_point, o.output_min, o.output_max);
  }
  const int64_t sum = std::accumulate(values.begin(), values.end(), int64_t{0});
  if (o.input.scale == o.output.scale && o.input.zero_point == o.output.zero_point) {
    return Clamped(std::round(static_cast<double>(sum) / static_cast<double>(values.size())),
                   o.output_min, o.output_max);
  }
  return ReferenceMean(o, sum, static_cast<int64_t>(values.size()));
}

inline int8_t ReferenceQuantize(float x, quern_quantization q, quern_int8_rounding rounding) {
  // Not std::round, since MinGW's takes the float below 0.5 to 1.
  const double away = std::trunc(double{x / q.scale} + std::copysign(0.5, x));
  const double steps = rounding == quern_int8_rounding_float ? std::rint(x * (1 / q.scale)) : away;
  return Clamped((std::isnan(x) ? 0.0 : steps) + q.zero_point);
}

inline std::vector<int8_t> ReferenceSoftmax(const std::vector<int8_t>& row, float input_scale,
                                            quern_quantization output) {
  const auto largest = std::max_element(row.begin(), row.end());
  std::vector<double> powers(row.size());
  std::transform(row.begin(), row.end(), powers.begin(), [&](int8_t x) {
    return std::round(0x1p30 * std::exp(double{input_scale} * (x - *largest)));
  });
  const double sum = std::accumulate(powers.begin(), powers.end(), 0.0);
  std::vector<int8_t> result(row.size());
  std::transform(powers.begin(), powers.end(), result.begin(), [&](double power) {
    const float steps = static_cast<float>(power) * static_cast<float>(1 / (sum * output.scale));
    return Clamped(double{std::rint(steps)} + output.zero_point);
  });
  return result;
}

}  // namespace quern::test

#endif

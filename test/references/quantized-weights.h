// Quantised weights and their product with f32 inputs, from the formats' definitions and
// <quern/quantized-gemm-ukernel.h>.
#ifndef QUERN_TEST_REFERENCES_QUANTIZED_WEIGHTS_H
#define QUERN_TEST_REFERENCES_QUANTIZED_WEIGHTS_H

#include <vector>

#include "quern/weight-formats.h"
#include "test/support/floats.h"
#include "test/support/random.h"

namespace quern::test {

inline constexpr quern_weight_format kWeightFormats[] = {
    quern_weight_format_int8, quern_weight_format_q8_0, quern_weight_format_q4_0,
    quern_weight_format_q4_k, quern_weight_format_q6_k};

struct BlockShape {
  size_t depth, size;
  // The offset of the f16 scales, and their count.
  size_t scales_at, scales;
};

inline BlockShape ShapeOf(quern_weight_format format) {
  constexpr BlockShape kShapes[] = {
      {1, 1, 0, 0}, {32, 34, 0, 1}, {32, 18, 0, 1}, {256, 144, 0, 2}, {256, 210, 208, 1}};
  return kShapes[format - quern_weight_format_int8];
}

// A weight is d·whole − dmin·minimum.
struct StoredWeight {
  int whole, minimum;
};

inline StoredWeight ReadWeight(quern_weight_format format, const uint8_t* block, size_t i) {
  const auto nibble = [](int byte, size_t which) { return byte >> (4 * which) & 15; };
  if (format == quern_weight_format_q4_0) {
    return {nibble(block[2 + i % 16], i / 16) - 8, 0};
  }
  if (format == quern_weight_format_q4_k) {
    const uint8_t* s = block + 4;
    const size_t j = i / 32;
    const int scale = j < 4 ? s[j] & 63 : nibble(s[j + 4], 0) + 16 * (s[j - 4] >> 6);
    const int minimum = j < 4 ? s[j + 4] & 63 : nibble(s[j + 4], 1) + 16 * (s[j] >> 6);
    return {scale * nibble(block[16 + 32 * (i / 64) + i % 32], j % 2), minimum};
  }
  if (format == quern_weight_format_q6_k) {
    const size_t h = i / 128, r = i % 128;
    const int q = nibble(block[64 * h + r % 64], r / 64) +
                  16 * (block[128 + 32 * h + r % 32] >> (2 * (r / 32)) & 3);
    return {static_cast<int8_t>(block[192 + i / 16]) * (q - 32), 0};
  }
  return {static_cast<int8_t>(block[format == quern_weight_format_q8_0 ? 2 + i : i]), 0};
}

struct QuantizedWeights {
  // Every byte is random, or else `fill`, apart from the scales. Those make weights below about 1.
  QuantizedWeights(quern_weight_format kind, size_t n, size_t k, int fill = -1)
      : format(kind), shape(ShapeOf(kind)), channels(n), depth(k) {
    Random random(n + k);
    bytes = random.Integers<uint8_t>(n * RowSize());
    if (fill >= 0) {
      bytes.assign(bytes.size(), static_cast<uint8_t>(fill));
    }
    scales = random.Floats(n, 0.001f, 0.01f);
    for (size_t at = shape.scales_at; shape.scales != 0 && at < bytes.size(); at += shape.size) {
      for (size_t s = 0; s < shape.scales; s++) {
        // Of either sign, and sometimes subnormal.
        bytes[at + 2 * s + 1] = random.Bits() >> 24 & (shape.depth == 32 ? 0x9F : 0x8F);
      }
    }
  }

  size_t RowSize() const { return depth / shape.depth * shape.size; }

  // [rows][channels], for inputs whose rows are `stride` apart.
  std::vector<float> Multiply(size_t rows, const float* input, size_t stride) const {
    const size_t group = format == quern_weight_format_int8 ? depth : shape.depth;
    std::vector<float> sums(rows * channels), input_scales(rows);
    std::vector<int> values(rows * group);
    std::vector<StoredWeight> weights(group);
    for (size_t first = 0; first < depth; first += group) {
      for (size_t r = 0; r < rows; r++) {
        input_scales[r] = Quantize(input + r * stride + first, group, &values[r * group]);
      }
      for (size_t c = 0; c < channels; c++) {
        const uint8_t* block = &bytes[c * RowSize() + first / shape.depth * shape.size];
        for (size_t i = 0; i < group; i++) {
          weights[i] = ReadWeight(format, block, i);
        }
        const float d = shape.scales > 0 ? Half(block + shape.scales_at) : scales[c];
        const float dmin = shape.scales > 1 ? Half(block + 2) : 0;
        for (size_t r = 0; r < rows; r++) {
          int64_t whole = 0, minimum = 0;
          for (size_t i = 0; i < group; i++) {
            whole += int64_t{weights[i].whole} * values[r * group + i];
            minimum += int64_t{weights[i].minimum} * values[r * group + i];
          }
          sums[r * channels + c] +=
              Times(Times(static_cast<float>(whole), d) - Times(static_cast<float>(minimum), dmin),
                    input_scales[r]);
        }
      }
    }
    return sums;
  }

  quern_weight_format format;
  BlockShape shape;
  size_t channels, depth;
  std::vector<uint8_t> bytes;
  // For int8.
  std::vector<float> scales;

 private:
  static float Half(const uint8_t* p) { return kF16.Decode(p[0] | p[1] << 8); }

  // A product that no compiler can fuse with the sum after it.
  static float Times(float a, float b) {
    const volatile float product = a * b;
    return product;
  }

  static float Quantize(const float* x, size_t count, int* values) {
    float largest = 0;
    for (size_t i = 0; i < count; i++) {
      largest = std::isfinite(x[i]) ? std::max(largest, std::abs(x[i])) : NAN;
    }
    // Scaling by a power of two changes no digit, and keeps the factor finite.
    const int shift = largest > 0 ? -std::ilogb(largest) : 0;
    const float factor = 127 / std::ldexp(largest, shift);
    for (size_t i = 0; i < count; i++) {
      const float value = std::ldexp(x[i], shift) * factor;
      values[i] = largest > 0 ? static_cast<int>(std::nearbyint(value)) : 0;
    }
    return largest / 127;
  }
};

inline bool SameFloat(float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace quern::test

#endif

// Pillow's and OpenCV's 8-bit resizes, from their descriptions, on whole images.
#ifndef QUERN_TEST_REFERENCES_RESIZE_H
#define QUERN_TEST_REFERENCES_RESIZE_H

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace quern::test {

struct Picture {
  size_t height;
  size_t width;
  size_t channels;
  std::vector<uint8_t> bytes;

  size_t Index(size_t y, size_t x, size_t c) const { return (y * width + x) * channels + c; }
};

// From a sum with 22 bits of fraction.
inline uint8_t RoundToPixel(int64_t sum) {
  return static_cast<uint8_t>(std::clamp<int64_t>(sum + (1 << 21), 0, 255 << 22) >> 22);
}

inline double Sinc(double x) { return x == 0 ? 1 : std::sin(x * M_PI) / (x * M_PI); }

// The triangle, Keys' cubic or Lanczos's window, which have 1, 2 and 3 lobes on each side.
inline double Interpolant(double distance, int lobes) {
  const double x = std::abs(distance);
  const double a = -0.5;
  if (lobes == 3) {
    return x < 3 ? Sinc(x) * Sinc(x / 3) : 0;
  }
  if (lobes == 1) {
    return std::max(1 - x, 0.0);
  }
  return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
}

// The weights of one output, and the input that the first of them meets.
inline std::vector<int64_t> ResizeWeights(size_t from, size_t to, size_t output, int lobes,
                                          size_t* first) {
  const double scale = static_cast<double>(from) / static_cast<double>(to);
  const double support = lobes * std::max(scale, 1.0);
  const double centre = (static_cast<double>(output) + 0.5) * scale;
  *first = static_cast<size_t>(std::max(centre - support + 0.5, 0.0));
  std::vector<double> values;
  double total = 0;
  const double end = std::floor(centre + support + 0.5);
  for (size_t j = *first; j < std::min(from, static_cast<size_t>(end)); j++) {
    const double distance = (static_cast<double>(j) - centre + 0.5) * (1 / std::max(scale, 1.0));
    total += values.emplace_back(Interpolant(distance, lobes));
  }
  std::vector<int64_t> weights(values.size());
  std::transform(values.begin(), values.end(), weights.begin(),
                 [&](double value) { return std::llround(value / total * 0x1p22); });
  return weights;
}

inline Picture ResizeAxis(const Picture& input, bool vertical, size_t to, int lobes) {
  const size_t from = vertical ? input.height : input.width;
  if (from == to) {
    return input;
  }
  // Seen as [outer][the axis][inner].
  const size_t outer = vertical ? 1 : input.height;
  const size_t inner = vertical ? input.width * input.channels : input.channels;
  Picture output = {vertical ? to : input.height, vertical ? input.width : to, input.channels,
                    std::vector<uint8_t>(outer * to * inner)};
  for (size_t i = 0; i < to; i++) {
    size_t first = 0;
    const std::vector<int64_t> weights = ResizeWeights(from, to, i, lobes, &first);
    for (size_t line = 0; line < outer * inner; line++) {
      const uint8_t* source = &input.bytes[(line / inner * from + first) * inner + line % inner];
      int64_t sum = 0;
      for (size_t j = 0; j < weights.size(); j++) {
        sum += source[j * inner] * weights[j];
      }
      output.bytes[(line / inner * to + i) * inner + line % inner] = RoundToPixel(sum);
    }
  }
  return output;
}

inline bool PillowGoesVerticalFirst(const Picture& input, size_t height, size_t width) {
  return input.height > height && input.height + 2 * width > height + 2 * input.width;
}

inline Picture ReferenceResize(const Picture& input, size_t height, size_t width, int lobes,
                               bool vertical_first) {
  const Picture half = ResizeAxis(input, vertical_first, vertical_first ? height : width, lobes);
  return ResizeAxis(half, !vertical_first, vertical_first ? width : height, lobes);
}

// The input that an output of OpenCV's follows, and the 256ths that the next input weighs.
inline std::pair<size_t, size_t> OpenCvSource(size_t from, size_t to, size_t output, bool nearest) {
  const double scale = 1 / (static_cast<double>(to) / static_cast<double>(from));
  const double at = static_cast<double>(output);
  const double position = std::clamp(nearest ? std::floor(at * scale) : scale * (at + 0.5) - 0.5,
                                     0.0, static_cast<double>(from - 1));
  return {position, std::nearbyint(256 * (position - std::floor(position)))};
}

inline uint8_t Blend(size_t right, size_t bottom, const std::array<size_t, 4>& corners) {
  const size_t upper = corners[0] * (256 - right) + corners[1] * right;
  const size_t lower = corners[2] * (256 - right) + corners[3] * right;
  return static_cast<uint8_t>((upper * (256 - bottom) + lower * bottom + 32768) / 65536);
}

inline Picture ReferenceOpenCvResize(const Picture& p, size_t height, size_t width, bool nearest) {
  const auto at = [&](size_t y, size_t x, size_t c) {
    return p.bytes[p.Index(std::min(y, p.height - 1), std::min(x, p.width - 1), c)];
  };
  Picture output = {height, width, p.channels, {}};
  for (size_t i = 0; i < height * width; i++) {
    const auto [y, bottom] = OpenCvSource(p.height, height, i / width, nearest);
    const auto [x, right] = OpenCvSource(p.width, width, i % width, nearest);
    for (size_t c = 0; c < p.channels; c++) {
      output.bytes.push_back(Blend(
          right, bottom, {at(y, x, c), at(y, x + 1, c), at(y + 1, x, c), at(y + 1, x + 1, c)}));
    }
  }
  return output;
}

inline uint8_t ReferenceGrey(int red, int green, int blue) {
  return static_cast<uint8_t>((19595 * red + 38470 * green + 7471 * blue + 32768) / 65536);
}

inline float ReferenceNormalize(uint8_t pixel, float divisor, float mean, float deviation) {
  return (static_cast<float>(pixel) / divisor - mean) / deviation;
}

}  // namespace quern::test

#endif

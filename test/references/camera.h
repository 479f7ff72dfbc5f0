// A camera's frame as an upright picture, a pixel at a time.
#ifndef QUERN_TEST_REFERENCES_CAMERA_H
#define QUERN_TEST_REFERENCES_CAMERA_H

#include <array>

#include "test/references/resize.h"

namespace quern::test {

// Red, green and blue before they are rounded, by the definitions of ITU-R BT.601 and BT.709.
inline std::array<double, 3> ExactRgb(int y, int u, int v, bool bt709, bool full_range) {
  const double kr = bt709 ? 0.2126 : 0.299;
  const double kb = bt709 ? 0.0722 : 0.114;
  const double luma = full_range ? y / 255.0 : std::max(y - 16, 0) / 219.0;
  const double chroma_range = full_range ? 255 : 224;
  const double red = luma + 2 * (1 - kr) * (v - 128) / chroma_range;
  const double blue = luma + 2 * (1 - kb) * (u - 128) / chroma_range;
  const double green = (luma - kr * red - kb * blue) / (1 - kr - kb);
  const auto level = [](double x) { return 255 * std::clamp(x, 0.0, 1.0); };
  return {level(red), level(green), level(blue)};
}

// Pixel (y, x) of the result is the input's at source(y, x).
template <typename Source>
Picture Moved(const Picture& input, size_t height, size_t width, Source source) {
  Picture output = {height, width, input.channels, {}};
  for (size_t i = 0; i < height * width; i++) {
    const auto [y, x] = source(i / width, i % width);
    const uint8_t* pixel = &input.bytes[input.Index(y, x, 0)];
    output.bytes.insert(output.bytes.end(), pixel, pixel + input.channels);
  }
  return output;
}

inline Picture Upright(Picture p, size_t clockwise_turns, bool mirror) {
  for (size_t turn = 0; turn < clockwise_turns; turn++) {
    p = Moved(p, p.width, p.height,
              [&](size_t y, size_t x) { return std::pair(p.height - 1 - x, y); });
  }
  return Moved(p, p.height, p.width,
               [&](size_t y, size_t x) { return std::pair(y, mirror ? p.width - 1 - x : x); });
}

}  // namespace quern::test

#endif

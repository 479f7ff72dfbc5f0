#ifndef QUERN_TEST_REFERENCES_CONV2D_H
#define QUERN_TEST_REFERENCES_CONV2D_H

#include <algorithm>
#include <numeric>
#include <vector>

#include "quern/conv2d.h"

namespace quern::test {

inline size_t ReferenceOutputSize(size_t padded, size_t kernel, size_t stride, size_t dilation) {
  size_t count = 0;
  while (count * stride + (kernel - 1) * dilation < padded) {
    count++;
  }
  return count;
}

// The plain sum in double, before the bias, the residual and the clamp.
inline std::vector<double> ReferenceConv2d(const quern_conv2d_options& o, size_t batch,
                                           size_t height, size_t width, const float* input,
                                           const float* weights) {
  const size_t rows = ReferenceOutputSize(o.padding_top + height + o.padding_bottom,
                                          o.kernel_height, o.stride_height, o.dilation_height);
  const size_t columns = ReferenceOutputSize(o.padding_left + width + o.padding_right,
                                             o.kernel_width, o.stride_width, o.dilation_width);
  const size_t depth = o.input_channels / o.groups;
  const size_t taps = o.kernel_height * o.kernel_width;
  std::vector<double> output(batch * rows * columns * o.output_channels);
  std::vector<double> filter(depth);
  for (size_t channel = 0; channel < o.output_channels; channel++) {
    const float* group = input + channel / (o.output_channels / o.groups) * depth;
    for (size_t tap = 0; tap < taps; tap++) {
      for (size_t k = 0; k < depth; k++) {
        filter[k] = weights[(channel * depth + k) * taps + tap];
      }
      for (size_t pixel = 0; pixel < batch * rows * columns; pixel++) {
        // Before the image these wrap, and so are out of range too.
        const size_t y = pixel / columns % rows * o.stride_height +
                         tap / o.kernel_width * o.dilation_height - o.padding_top;
        const size_t x = pixel % columns * o.stride_width +
                         tap % o.kernel_width * o.dilation_width - o.padding_left;
        if (y < height && x < width) {
          const float* in =
              group + ((pixel / columns / rows * height + y) * width + x) * o.input_channels;
          output[pixel * o.output_channels + channel] +=
              std::transform_reduce(filter.begin(), filter.end(), in, 0.0);
        }
      }
    }
  }
  return output;
}

}  // namespace quern::test

#endif

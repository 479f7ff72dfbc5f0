#ifndef QUERN_TEST_TESTERS_DWCONV_H
#define QUERN_TEST_TESTERS_DWCONV_H

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "src/ukernels/channelwise/f32_dwconv/dwconv.h"
#include "test/references/conv2d.h"
#include "test/support/epilogue.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/slices.h"

namespace quern::test {

// The window's sizes are along x. Along y, it has two taps and a row of padding at each end.
struct DwconvMicrokernelTester {
  size_t groups = 1, inputs = 1, outputs = 1, width = 1;
  size_t kernel = 1, stride = 1, dilation = 1, before = 0, after = 0;
  // Between input pixels, or 0 if they are dense.
  size_t input_stride = 0;
  bool has_bias = true, adds_output = false;
  quern_activation activation = quern_activation_none;
  float limit = INFINITY;

  void Test(const quern_f32_dwconv_config& config) const {
    const size_t channels = groups * outputs, depth = groups * inputs;
    SCOPED_TRACE(testing::Message() << channels << " channels, " << width << " wide, " << kernel
                                    << " taps, stride " << stride << ", dilation " << dilation);
    constexpr size_t kHeight = 2, kRows = 3, kFirstChannel = 3;
    const Guard guard = kBothGuards[(width + channels) % 2];
    quern_conv2d_options o = quern_default_conv2d_options();
    o.input_channels = depth;
    o.output_channels = channels;
    o.groups = groups;
    o.kernel_height = 2;
    o.kernel_width = kernel;
    o.stride_width = stride;
    o.dilation_width = dilation;
    o.padding_top = o.padding_bottom = 1;
    o.padding_left = before;
    o.padding_right = after;
    Random random(width + channels);
    std::vector<float> image = random.Floats(kHeight * width * depth);
    image[random.Between(0, image.size() - 1)] = NAN;
    const std::vector<float> weights = random.Floats(channels * inputs * 2 * kernel);
    const std::vector<double> sums =
        ReferenceConv2d(o, 1, kHeight, width, image.data(), weights.data());
    const size_t columns = sums.size() / channels / kRows;

    const size_t vectors = (channels + config.lanes - 1) / config.lanes;
    const GuardedBuffer<float> packed(vectors * config.lanes * inputs * 2 * kernel, guard);
    quern_pack_f32_dwconv(config.lanes, channels, inputs, 2, kernel, weights.data(), packed.data());
    const GuardedBuffer<float> input(Spread(image, depth, input_stride), guard);
    const GuardedBuffer<float> bias(random.Floats(kFirstChannel + channels), guard);
    const std::vector<float> addend = random.Floats(sums.size());
    const GuardedBuffer<float> output(Spread(addend, channels, channels + 1), guard);
    const KernelEpilogue epilogue(activation, limit, false, bias.size(), guard);
    const size_t in = 4 * (input_stride != 0 ? input_stride : depth), out = 4 * (channels + 1);
    const quern_f32_dwconv_box box = {
        {kRows, SIZE_MAX, kHeight, 2, 1, 1, width * in, columns * out, columns * out},
        {columns, 0 - before, width, kernel, stride, dilation, in, out, out},
        channels,
        inputs,
        outputs,
        input.data(),
        packed.data(),
        output.data(),
        epilogue.Make(has_bias ? bias.data() : nullptr, kFirstChannel,
                      adds_output ? output.data() : nullptr),
        width % 3 == 0};
    config.ukernel(&box);

    const std::vector<float> actual = Gather(output.ToVector(), channels, channels + 1);
    for (size_t i = 0; i < sums.size(); i++) {
      const size_t c = kFirstChannel + i % channels;
      const double expected =
          epilogue.Reference(sums[i] + (has_bias ? bias[c] : 0.0), adds_output ? addend[i] : 0, c);
      if (std::isnan(expected) ? !std::isnan(actual[i])
                               : !(std::abs(actual[i] - expected) < 1e-5)) {
        FAIL() << actual[i] << " for " << expected << " at " << i;
      }
    }
  }
};

}  // namespace quern::test

#endif

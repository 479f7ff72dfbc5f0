// Square convolutions with "same" padding, ready to run.
#ifndef QUERN_BENCH_SUPPORT_CONV2D_H
#define QUERN_BENCH_SUPPORT_CONV2D_H

#include <memory>
#include <string>

#include "bench/support/buffer.h"
#include "bench/support/operators.h"
#include "quern/conv2d.h"

namespace quern::bench {

struct ConvShape {
  size_t inputs, outputs, side;
  size_t kernel = 3, stride = 1, groups = 1, batch = 1;

  size_t OutputSide() const { return (side - 1) / stride + 1; }
  size_t WeightCount() const { return outputs * inputs / groups * kernel * kernel; }
  quern_conv2d_options Options(quern_conv2d_algorithm algorithm) const {
    quern_conv2d_options o = quern_default_conv2d_options();
    o.input_channels = inputs;
    o.output_channels = outputs;
    o.groups = groups;
    o.kernel_height = o.kernel_width = kernel;
    o.stride_height = o.stride_width = stride;
    o.padding_top = o.padding_left = o.padding_bottom = o.padding_right = kernel / 2;
    o.expected_batch = batch;
    o.expected_height = o.expected_width = side;
    o.algorithm = algorithm;
    return o;
  }
  std::string Name() const {
    const auto square = [](size_t n) { return std::to_string(n) + "×" + std::to_string(n); };
    return (groups == 1        ? "Conv "
            : groups == inputs ? "Depthwise "
                               : "Grouped ") +
           square(kernel) + (stride > 1 ? " stride " + std::to_string(stride) : "") + ", " +
           std::to_string(inputs) + "→" + std::to_string(outputs) + " at " + square(side) +
           (batch > 1 ? ", batch " + std::to_string(batch) : "");
  }
};

inline constexpr const char* kAlgorithmNames[] = {"auto", "direct", "winograd23", "winograd43",
                                                  "winograd63"};

// 3×3 layers of common networks, from wide and shallow to tiny and deep.
inline constexpr ConvShape kTenShapes[] = {
    {16, 32, 8},    {64, 64, 56},  {64, 128, 56}, {128, 128, 28}, {256, 256, 14},
    {256, 512, 14}, {512, 512, 7}, {512, 512, 4}, {512, 512, 2},  {3, 64, 112}};

inline constexpr ConvShape kResNetShapes[] = {
    {3, 64, 224, 7, 2},  {64, 128, 56, 3, 2},  {128, 256, 28, 3, 2}, {256, 512, 14, 3, 2},
    {64, 128, 56, 1, 2}, {128, 256, 28, 1, 2}, {256, 512, 14, 1, 2}, {64, 256, 56, 1},
    {256, 64, 56, 1},    {512, 128, 28, 1},    {256, 1024, 14, 1},   {2048, 512, 7, 1}};

inline constexpr ConvShape kMobileNetShapes[] = {
    {32, 32, 112, 3, 1, 32},   {96, 96, 112, 3, 2, 96},   {144, 144, 56, 3, 1, 144},
    {144, 144, 56, 3, 2, 144}, {192, 192, 28, 3, 1, 192}, {192, 192, 28, 3, 2, 192},
    {384, 384, 14, 3, 1, 384}, {576, 576, 14, 3, 1, 576}, {576, 576, 14, 3, 2, 576},
    {960, 960, 7, 3, 1, 960}};

// Shapes that suit no tile.
inline constexpr ConvShape kAwkwardShapes[] = {{24, 24, 57},
                                               {40, 96, 19},
                                               {96, 40, 33},
                                               {32, 16, 150},
                                               {320, 320, 5, 3, 1, 1, 4},
                                               {144, 24, 56, 1},
                                               {48, 72, 23, 5},
                                               {120, 120, 28, 5, 1, 120}};

class Convolution {
 public:
  explicit Convolution(const ConvShape& s,
                       quern_conv2d_algorithm algorithm = quern_conv2d_algorithm_auto,
                       size_t most_threads = 1)
      : shape(s),
        input(RandomBuffer(s.batch * s.side * s.side * s.inputs)),
        weights(RandomBuffer(s.WeightCount())),
        bias(RandomBuffer(s.outputs)),
        output(s.batch * s.OutputSide() * s.OutputSide() * s.outputs) {
    const quern_conv2d_options options = s.Options(algorithm);
    conv_ = Create(quern_create_conv2d, quern_delete_conv2d, &options, weights.data(), bias.data());
    workspace.resize(SizeFrom(quern_get_conv2d_workspace_size, conv_.get(), s.batch, s.side, s.side,
                              most_threads));
  }

  void Run(const quern_threads* threads = nullptr) {
    Require(quern_run_conv2d(conv_.get(), shape.batch, shape.side, shape.side, input.data(),
                             nullptr, output.data(), workspace.data(), workspace.size(), threads));
  }

  ConvShape shape;
  Buffer<float> input, weights, bias, output;
  Buffer<char> workspace;

 private:
  std::shared_ptr<quern_conv2d> conv_;
};

}  // namespace quern::bench

#endif

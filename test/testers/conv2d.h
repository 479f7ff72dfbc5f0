#ifndef QUERN_TEST_TESTERS_CONV2D_H
#define QUERN_TEST_TESTERS_CONV2D_H

#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "src/ops/nn/conv2d/method.h"
#include "test/references/conv2d.h"
#include "test/support/epilogue.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/slices.h"
#include "test/support/threads.h"

namespace quern::test {

using Conv2d = std::unique_ptr<quern_conv2d, decltype(&quern_delete_conv2d)>;

inline Conv2d CreateConv2d(const quern_conv2d_options& options, const float* weights,
                           const float* bias = nullptr) {
  quern_conv2d* conv = nullptr;
  EXPECT_EQ(quern_create_conv2d(&options, weights, bias, &conv), quern_status_success);
  return {conv, quern_delete_conv2d};
}

inline quern_conv2d_options Options3x3(size_t inputs, size_t outputs, size_t padding = 1) {
  quern_conv2d_options o = quern_default_conv2d_options();
  o.input_channels = inputs;
  o.output_channels = outputs;
  o.kernel_height = o.kernel_width = 3;
  o.padding_top = o.padding_left = o.padding_bottom = o.padding_right = padding;
  return o;
}

// One convolution with seeded data, and its reference result.
class Conv2dTester {
 public:
  enum class Residual { kNone, kSeparate, kInPlace };

  Conv2dTester(const quern_conv2d_options& o, size_t batch, size_t height, size_t width,
               bool has_bias = true, Residual residual = Residual::kNone)
      : options_(o), batch_(batch), height_(height), width_(width), residual_kind_(residual) {
    if (residual == Residual::kInPlace) {
      options_.residual_pixel_stride = o.output_pixel_stride;
    }
    Random random(height * 100 + width);
    input_ = random.Floats(batch * height * width * o.input_channels);
    weights_ = random.Floats(o.output_channels * o.input_channels / o.groups * o.kernel_height *
                             o.kernel_width);
    bias_ = random.Floats(has_bias ? o.output_channels : 0);
    expected_ = ReferenceConv2d(o, batch, height, width, input_.data(), weights_.data());
    residual_ = random.Floats(residual != Residual::kNone ? expected_.size() : 0);
    for (size_t i = 0; i < expected_.size(); i++) {
      const size_t channel = i % o.output_channels;
      const double sum = expected_[i] + (has_bias ? bias_[channel] : 0.0);
      const double added = residual_.empty() ? 0.0 : residual_[i];
      peak_ = std::max({peak_, std::abs(sum), std::abs(sum + added)});
      expected_[i] = ReferenceEpilogue(o, sum, added, channel);
    }
  }

  std::vector<float>& input() { return input_; }

  // A size of 0 expects the true one.
  Conv2d Create(quern_conv2d_algorithm algorithm, size_t expected_size = 0) const {
    quern_conv2d_options o = options_;
    o.algorithm = algorithm;
    o.expected_batch = expected_size != 0 ? 1 : batch_;
    o.expected_height = expected_size != 0 ? expected_size : height_;
    o.expected_width = expected_size != 0 ? expected_size : width_;
    const GuardedBuffer<float> weights(weights_);
    const GuardedBuffer<float> bias(bias_);
    return CreateConv2d(o, weights.data(), bias_.empty() ? nullptr : bias.data());
  }

  // One for each method that takes the layer. The default count is of those that Winograd suits.
  std::vector<Conv2d> CreateByEveryMethod(size_t fewest = 7) const {
    const GuardedBuffer<float> weights(weights_);
    std::vector<Conv2d> convs;
    for (size_t i = 0; const quern_conv2d_method* method = quern_list_conv2d_methods(i); i++) {
      quern_conv2d* conv = nullptr;
      if (quern_create_conv2d_by(method, &options_, weights.data(),
                                 bias_.empty() ? nullptr : bias_.data(),
                                 &conv) == quern_status_success) {
        convs.emplace_back(conv, quern_delete_conv2d);
      }
    }
    EXPECT_GE(convs.size(), fewest);
    return convs;
  }

  // The workspace and the output start as NaN.
  std::vector<float> Run(const Conv2d& conv, size_t thread_count = 1,
                         Guard guard = Guard::kAfter) const {
    size_t size = 0;
    EXPECT_EQ(
        quern_get_conv2d_workspace_size(conv.get(), batch_, height_, width_, thread_count, &size),
        quern_status_success);
    const GuardedBuffer<char> workspace(size, guard);
    const GuardedBuffer<float> input(
        Spread(input_, options_.input_channels, options_.input_pixel_stride), guard);
    const size_t channels = options_.output_channels, stride = options_.output_pixel_stride;
    const GuardedBuffer<float> separate(Spread(residual_, channels, options_.residual_pixel_stride),
                                        guard);
    const GuardedBuffer<float> output(
        Spread(std::vector<float>(expected_.size(), NAN), channels, stride), guard);
    const float* residual = residual_.empty() ? nullptr : separate.data();
    if (residual_kind_ == Residual::kInPlace) {
      std::copy(separate.begin(), separate.end(), output.begin());
      residual = output.data();
    }
    const quern_threads threads = Threads(thread_count);
    EXPECT_EQ(
        quern_run_conv2d(conv.get(), batch_, height_, width_, input.data(), residual, output.data(),
                         workspace.data(), size, thread_count > 1 ? &threads : nullptr),
        quern_status_success);
    return Gather(output.ToVector(), channels, stride);
  }

  // As a share of the peak before the clamp, or of 1 if that is more. NaN if there is one.
  double Error(const std::vector<float>& output) const {
    double worst = 0;
    for (size_t i = 0; i < output.size() && !std::isnan(worst); i++) {
      worst = std::max(std::abs(output[i] - expected_[i]), worst);
    }
    return worst / peak_;
  }

  // Holds the result to the header's bound for the algorithm that ran.
  std::vector<float> Test(const Conv2d& conv, Guard guard = Guard::kAfter) const {
    constexpr double kBounds[] = {0, 5e-6, 5e-6, 3e-5, 6e-5};
    quern_conv2d_algorithm algorithm = quern_conv2d_algorithm_auto;
    EXPECT_EQ(quern_get_conv2d_algorithm(conv.get(), &algorithm), quern_status_success);
    std::vector<float> output = Run(conv, 1, guard);
    EXPECT_LT(Error(output), kBounds[algorithm])
        << "algorithm " << algorithm << ", " << options_.input_channels << " to "
        << options_.output_channels << " channels, " << batch_ << " x " << height_ << " x "
        << width_;
    return output;
  }

 private:
  quern_conv2d_options options_;
  size_t batch_, height_, width_;
  Residual residual_kind_;
  std::vector<float> input_, weights_, bias_, residual_;
  std::vector<double> expected_;
  double peak_ = 1;
};

}  // namespace quern::test

#endif

// Epilogues for the tests of f32 layers and of their kernels.
#ifndef QUERN_TEST_SUPPORT_EPILOGUE_H
#define QUERN_TEST_SUPPORT_EPILOGUE_H

#include <gtest/gtest.h>

#include "quern/fully-connected.h"
#include "src/ops/nn/epilogue.h"
#include "test/references/epilogue.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"

namespace quern::test {

// Half are none. The parameters, for up to 1,024 channels, last as long as the program.
template <typename Options>
void DrawActivation(Random& random, Options& o) {
  static const std::vector<float> parameters = Random().Floats(1024);
  const quern_activation drawn = kActivations[random.Between(0, std::size(kActivations) - 1)];
  o.activation = random.Coin() ? drawn : quern_activation_none;
  o.residual_last = random.Coin();
  o.activation_parameters = parameters.data();
  const bool by_channel = o.output_channels <= parameters.size() && random.Between(0, 3) != 0;
  o.activation_parameter_count =
      o.activation == quern_activation_hardsigmoid  ? random.Between(0, 2)
      : o.activation == quern_activation_leaky_relu ? random.Between(0, 1)
      : o.activation == quern_activation_prelu      ? (by_channel ? o.output_channels : 1)
                                                    : 0;
}

// A kernel's epilogue, which clamps to ±limit, and its reference.
class KernelEpilogue {
 public:
  KernelEpilogue(quern_activation activation, float limit, bool addend_last, size_t channels,
                 Guard guard)
      : slopes_(Random().Floats(activation == quern_activation_prelu ? channels : 0), guard) {
    options_.output_channels = channels;
    options_.output_min = -limit;
    options_.output_max = limit;
    options_.activation = activation;
    options_.residual_last = addend_last;
    options_.activation_parameters = slopes_.data();
    options_.activation_parameter_count = slopes_.size();
  }

  // `channel` is the kernel's first.
  quern_epilogue Make(const float* bias, size_t channel, const float* addend) const {
    const quern_fully_connected_options& o = options_;
    quern_epilogue epilogue = quern_no_epilogue();
    EXPECT_EQ(quern_make_epilogue({o.output_min, o.output_max, o.activation, o.residual_last,
                                   o.activation_parameters, o.activation_parameter_count},
                                  o.output_channels, &epilogue),
              quern_status_success);
    epilogue.bias = bias;
    epilogue.channel = channel;
    epilogue.addend = addend;
    return epilogue;
  }

  double Reference(double sum, double addend, size_t channel) const {
    return ReferenceEpilogue(options_, sum, addend, channel);
  }

 private:
  GuardedBuffer<float> slopes_;
  quern_fully_connected_options options_ = quern_default_fully_connected_options();
};

}  // namespace quern::test

#endif

#ifndef QUERN_TEST_TESTERS_PLANAR_H
#define QUERN_TEST_TESTERS_PLANAR_H

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/ukernels/matmul/f32_planar/planar.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"

namespace quern::test {

struct PlanarMicrokernelTester {
  size_t groups = 1, inputs = 1, outputs = 1, positions = 1;
  bool has_bias = true;
  float limit = INFINITY;

  void Test(const quern_f32_planar_config& config) const {
    SCOPED_TRACE(testing::Message() << outputs << " outputs, " << positions << " positions");
    const std::vector<uint16_t> offsets = {1, 0, 5};
    const size_t taps = offsets.size(), depth = inputs * taps, channels = groups * outputs;
    const size_t rounded = (positions + config.positions - 1) / config.positions * config.positions;
    const size_t input_step = rounded + 5;
    const Guard guard = kBothGuards[outputs % 2];
    Random random(outputs + positions);
    const GuardedBuffer<float> input(random.Floats(groups * inputs * input_step), guard);
    input[random.Between(0, input.size() - 1)] = NAN;
    const GuardedBuffer<float> weights(random.Floats(channels * depth), guard);
    const GuardedBuffer<float> bias(random.Floats(channels), guard);
    const GuardedBuffer<float> output(channels * rounded, guard);
    const quern_f32_planes planes = {groups,         inputs,
                                     outputs,        positions,
                                     taps,           offsets.data(),
                                     input.data(),   input_step,
                                     weights.data(), has_bias ? bias.data() : nullptr,
                                     -limit,         limit,
                                     output.data(),  rounded};
    config.ukernel(&planes);

    for (size_t c = 0; c < channels; c++) {
      for (size_t p = 0; p < positions; p++) {
        double sum = has_bias ? bias[c] : 0;
        for (size_t k = 0; k < depth; k++) {
          const size_t plane = c / outputs * inputs + k / taps;
          sum += double{weights[c * depth + k]} * input[plane * input_step + p + offsets[k % taps]];
        }
        const float actual = output[c * rounded + p];
        const double error = std::abs(actual - std::clamp<double>(sum, -limit, limit));
        if (std::isnan(sum) ? !std::isnan(actual) : !(error < 1e-5)) {
          FAIL() << actual << " for " << sum << " at channel " << c << ", position " << p;
        }
      }
    }
  }
};

}  // namespace quern::test

#endif

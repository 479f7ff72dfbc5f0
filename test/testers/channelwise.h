#ifndef QUERN_TEST_TESTERS_CHANNELWISE_H
#define QUERN_TEST_TESTERS_CHANNELWISE_H

#include "src/ukernels/channelwise/channelwise.h"
#include "test/testers/region.h"

namespace quern::test {

enum class Reduction { weighted, max, mean };

class ChannelwiseMicrokernelTester {
 public:
  ChannelwiseMicrokernelTester(const quern_channelwise_config& config, Reduction reduction)
      : config_(config), reduction_(reduction) {}

  void Test(const RegionCase& t) const {
    const size_t width = (t.channels + config_.lanes - 1) / config_.lanes * config_.lanes;
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<float> weights(Random(width).Floats(t.Taps() * width), guard);
      quern_region region = {};
      // A mean takes its divisor from the weights on one of the two turns.
      const float divisor = 2.5f + static_cast<float>(t.Taps());
      const bool counts_taps = guard == Guard::kAfter;
      const float* given = counts_taps ? nullptr : &divisor;
      region.weights = reduction_ == Reduction::mean ? given : weights.data();
      region.tap_columns.weight_step = width * sizeof(float);
      const auto reference = [&](const std::vector<const float*>& taps, size_t c) {
        double result = reduction_ == Reduction::max ? -INFINITY : 0;
        for (size_t tap = 0; tap < taps.size(); tap++) {
          const double value = taps[tap][c];
          if (reduction_ == Reduction::weighted) {
            result += value * weights[tap * width + c];
          } else if (reduction_ == Reduction::mean) {
            result += value / (counts_taps ? static_cast<double>(taps.size()) : divisor);
          } else if (std::isnan(value) || value > result) {
            result = value;
          }
        }
        return result;
      };
      TestRegion(t, config_.ukernel, region, t.channels, reference, guard);
    }
  }

 private:
  const quern_channelwise_config& config_;
  Reduction reduction_;
};

}  // namespace quern::test

#endif

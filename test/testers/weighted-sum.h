#ifndef QUERN_TEST_TESTERS_WEIGHTED_SUM_H
#define QUERN_TEST_TESTERS_WEIGHTED_SUM_H

#include "src/ukernels/channelwise/channelwise.h"
#include "test/testers/region.h"

namespace quern::test {

class WeightedSumMicrokernelTester {
 public:
  explicit WeightedSumMicrokernelTester(const quern_channelwise_config& config) : config_(config) {}

  void Test(const RegionCase& t) const {
    const size_t width = (t.channels + config_.lanes - 1) / config_.lanes * config_.lanes;
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<float> weights(Random(width).Floats(t.Taps() * width), guard);
      quern_region region = {};
      region.weights = weights.data();
      region.tap_columns.weight_step = width * sizeof(float);
      const auto reference = [&](const std::vector<const float*>& taps, size_t c) {
        double sum = 0;
        for (size_t tap = 0; tap < taps.size(); tap++) {
          sum += double{taps[tap][c]} * weights[tap * width + c];
        }
        return sum;
      };
      TestRegion(t, config_.ukernel, region, t.channels, reference, guard);
    }
  }

 private:
  const quern_channelwise_config& config_;
};

}  // namespace quern::test

#endif

#ifndef QUERN_TEST_TESTERS_POOLING_H
#define QUERN_TEST_TESTERS_POOLING_H

#include "src/ukernels/channelwise/channelwise.h"
#include "test/testers/region.h"

namespace quern::test {

inline void TestMaxPool(const quern_channelwise_config& config, const RegionCase& t) {
  const auto reference = [](const std::vector<const float*>& taps, size_t c) {
    double most = -INFINITY;
    for (const float* tap : taps) {
      most = std::isnan(tap[c]) || tap[c] > most ? tap[c] : most;
    }
    return most;
  };
  for (const Guard guard : kBothGuards) {
    TestRegion(t, config.ukernel, {}, t.channels, reference, guard);
  }
}

// One turn divides by the count of taps, and the other by a number of its own.
inline void TestAveragePool(const quern_channelwise_config& config, const RegionCase& t) {
  for (const Guard guard : kBothGuards) {
    const bool counts_taps = guard == Guard::kAfter;
    const float divisor = static_cast<float>(t.Taps()) + (counts_taps ? 0 : 2.5f);
    const auto reference = [&](const std::vector<const float*>& taps, size_t c) {
      double mean = 0;
      for (const float* tap : taps) {
        mean += double{tap[c]} / divisor;
      }
      return mean;
    };
    quern_region region = {};
    region.weights = counts_taps ? nullptr : &divisor;
    TestRegion(t, config.ukernel, region, t.channels, reference, guard);
  }
}

}  // namespace quern::test

#endif

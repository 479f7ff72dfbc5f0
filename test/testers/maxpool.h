#ifndef QUERN_TEST_TESTERS_MAXPOOL_H
#define QUERN_TEST_TESTERS_MAXPOOL_H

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

}  // namespace quern::test

#endif

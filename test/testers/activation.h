#ifndef QUERN_TEST_TESTERS_ACTIVATION_H
#define QUERN_TEST_TESTERS_ACTIVATION_H

#include "src/ukernels/elementwise/f32_activation/activation.h"
#include "test/testers/region.h"

namespace quern::test {

// A region of one tap is a block of sums.
class ActivationMicrokernelTester {
 public:
  explicit ActivationMicrokernelTester(const quern_f32_activation_config& config) {
    ukernel_ = config.ukernel;
  }

  void Test(const RegionCase& t) const {
    const auto sum = [](const std::vector<const float*>& taps, size_t c) { return taps[0][c]; };
    for (const Guard guard : kBothGuards) {
      TestRegion(t, Finish, {}, t.channels, sum, guard);
    }
  }

 private:
  // In two blocks, so that one starts after channel 0.
  static void Finish(const quern_region* region) {
    const quern_pixel_axis& pixels = region->columns;
    const size_t bounds[] = {0, region->channels / 4, region->channels};
    for (size_t i = 0; i < 2; i++) {
      const quern_sums block = {
          pixels.count,       bounds[i],
          bounds[i + 1],      static_cast<const float*>(region->input) + bounds[i],
          pixels.input_step,  region->output,
          pixels.output_step, 0,
          pixels.addend_step};
      ukernel_(&region->epilogue, &block);
    }
  }

  static inline quern_activate_fn ukernel_;
};

}  // namespace quern::test

#endif

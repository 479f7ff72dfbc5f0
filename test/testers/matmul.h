#ifndef QUERN_TEST_TESTERS_MATMUL_H
#define QUERN_TEST_TESTERS_MATMUL_H

#include "src/ukernels/matmul/matmul.h"
#include "test/support/weights.h"
#include "test/testers/region.h"

namespace quern::test {

class MatmulMicrokernelTester {
 public:
  // Which of a weight's neighbours follows it in memory.
  enum class Layout { kNextInput, kNextChannel, kNextTap };

  MatmulMicrokernelTester(const quern_matmul_config& config, quern_type weight_type)
      : config_(config), weight_type_(weight_type) {}

  void Test(const RegionCase& t, Layout layout = Layout::kNextInput, bool in_place = false) const {
    Random random(t.depth);
    const TypedWeights weights(random, weight_type_, t.Taps() * t.channels * t.depth);
    const size_t tap_step = layout == Layout::kNextTap ? 1 : t.channels * t.depth;
    const size_t depth_step = layout == Layout::kNextChannel ? t.channels
                              : layout == Layout::kNextTap   ? t.Taps()
                                                             : 1;
    const size_t channel_step = layout == Layout::kNextChannel ? 1 : t.depth * depth_step;
    const auto reference = [&](const std::vector<const float*>& taps, size_t c) {
      double sum = 0;
      for (size_t tap = 0; tap < taps.size(); tap++) {
        const float* column = weights.values.data() + tap * tap_step + c * channel_step;
        for (size_t k = 0; k < t.depth; k++) {
          sum += double{taps[tap][k]} * column[k * depth_step];
        }
      }
      return sum;
    };

    const size_t size = config_.weight_size;
    const size_t panel = t.panel_width != 0 ? t.panel_width : config_.channels;
    const size_t tap_size = config_.packed_size(t.channels, t.depth);
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<char> plain(weights.bytes, guard);
      const GuardedBuffer<char> packed(t.Taps() * tap_size, guard);
      const GuardedBuffer<char> unpacked(plain.size(), guard);
      quern_region region = {};
      region.weights = in_place ? plain.data() : packed.data();
      region.tap_columns.weight_step = tap_size;
      region.depth = t.depth;
      region.panel_channels = panel;
      region.panel_step =
          in_place ? panel * channel_step * size : config_.packed_size(panel, t.depth);
      region.depth_step = in_place ? depth_step * size : 0;
      // Narrow panels are packed one by one.
      const size_t run = t.panel_width != 0 ? panel : t.channels;
      for (size_t tap = 0; tap < t.Taps(); tap++) {
        for (size_t first = 0; first < t.channels; first += run) {
          const quern_plain_weights shape = quern_plain_matrix(
              std::min(run, t.channels - first), t.depth, channel_step * size, depth_step * size);
          const size_t at = (tap * tap_step + first * channel_step) * size;
          char* panels = packed.data() + tap * tap_size + first / panel * region.panel_step;
          config_.pack(&shape, plain.data() + at, panels);
          config_.unpack(&shape, panels, unpacked.data() + at);
        }
      }
      ASSERT_TRUE(unpacked.ToVector() == weights.bytes);
      TestRegion(t, config_.ukernel, region, t.depth, reference, guard);
    }
  }

 private:
  const quern_matmul_config& config_;
  quern_type weight_type_;
};

}  // namespace quern::test

#endif

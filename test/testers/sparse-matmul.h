#ifndef QUERN_TEST_TESTERS_SPARSE_MATMUL_H
#define QUERN_TEST_TESTERS_SPARSE_MATMUL_H

#include "src/ukernels/matmul/f32_sparse_matmul/sparse-matmul.h"
#include "test/testers/region.h"

namespace quern::test {

class SparseMatmulMicrokernelTester {
 public:
  explicit SparseMatmulMicrokernelTester(const quern_f32_sparse_matmul_config& config)
      : config_(config) {}

  void Test(const RegionCase& t) const {
    const float bound = 1 / std::sqrt(static_cast<float>(t.depth));
    const std::vector<float> weights = Random(t.depth).Floats(t.channels * t.depth, -bound, bound);
    const size_t panel = t.panel_width != 0 ? t.panel_width : config_.channels;
    std::vector<float> panels;
    for (size_t first = 0; first < t.channels; first += panel) {
      const size_t vectors = (std::min(panel, t.channels - first) - 1) / config_.lanes + 1;
      for (size_t k = 0; k < t.depth; k++) {
        for (size_t c = first; c < first + vectors * config_.lanes; c++) {
          panels.push_back(c < t.channels ? weights[c * t.depth + k] : 0);
        }
      }
    }
    const auto reference = [&](const std::vector<const float*>& taps, size_t c) {
      double sum = 0;
      for (size_t k = 0; k < t.depth; k++) {
        sum += double{taps[0][k]} * weights[c * t.depth + k];
      }
      return sum;
    };
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<float> packed(panels, guard);
      quern_region region = {};
      region.weights = packed.data();
      region.depth = t.depth;
      region.panel_channels = panel;
      region.panel_step = panel * t.depth * sizeof(float);
      TestRegion(t, config_.ukernel, region, t.depth, reference, guard);
    }
  }

  // Only +0 is skipped.
  void TestList(size_t rows, size_t depth) const {
    Random random(depth);
    const GuardedBuffer<float> input(std::vector<float>(rows * depth, 0.0f));
    std::vector<uint16_t> expected;
    for (size_t k = 0; k < depth; k++) {
      if (random.Coin()) {
        input[random.Between(0, rows - 1) * depth + k] = random.Pick({1.0f, -0.0f, 1e-45f, NAN});
        expected.push_back(static_cast<uint16_t>(k));
      }
    }
    const GuardedBuffer<uint16_t> live(depth);
    const size_t count =
        config_.list_live(rows, depth, input.data(), depth * sizeof(float), live.data());
    EXPECT_EQ(std::vector<uint16_t>(live.data(), live.data() + count), expected);
  }

 private:
  const quern_f32_sparse_matmul_config& config_;
};

}  // namespace quern::test

#endif

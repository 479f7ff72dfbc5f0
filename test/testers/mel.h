#ifndef QUERN_TEST_TESTERS_MEL_H
#define QUERN_TEST_TESTERS_MEL_H

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/ukernels/audio/f32_mel/mel.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

// Filter i has i bins, and ends at the last.
class MelMicrokernelTester {
  QUERN_SETTER(size_t, filters, 1)
  QUERN_SETTER(size_t, frames, 1)
  QUERN_SETTER(float, offset, 0)
  QUERN_SETTER(float, floor, 0)
  QUERN_SETTER(bool, nan, false)

  void Test(const quern_f32_mel_config& config) const {
    const size_t lanes = config.lanes;
    const size_t bins = filters_;
    Random random(filters_);
    std::vector<std::vector<float>> weights(filters_);
    std::vector<quern_filter> filters;
    for (uint32_t i = 0; i < filters_; i++) {
      weights[i] = random.Floats(i, 0, 1);
      weights[i].resize((i + lanes - 1) / lanes * lanes);
      filters.push_back({static_cast<uint32_t>(bins - i), i, weights[i].data()});
    }
    const quern_filter_bank bank = {filters_, filters.data(), offset_, floor_};
    const GuardedBuffer<float> block(random.Floats(2 * bins * lanes, 0, 1));
    if (nan_) {
      block[2 * (bins - 1) * lanes] = NAN;
    }

    const GuardedBuffer<float> rows(filters_ * lanes);
    const size_t stride = frames_ + 1;
    const GuardedBuffer<float> doubled(filters_ * stride - 1);
    config.filter_lanes(&bank, block.data(), rows.data());
    config.store_rows(frames_, filters_, rows.data(), 2, doubled.data(), stride);
    for (size_t f = 0; f < frames_; f++) {
      const GuardedBuffer<float> spectrum(std::vector<float>(bins + lanes, 1));
      for (size_t k = 0; k < bins; k++) {
        spectrum[k] = block[2 * k * lanes + f];
      }
      const GuardedBuffer<float> energies(filters_);
      config.filter_one(&bank, spectrum.data(), energies.data());
      for (size_t i = 0; i < filters_; i++) {
        double sum = offset_;
        for (size_t k = 0; k < i; k++) {
          sum += double{weights[i][k]} * spectrum[bins - i + k];
        }
        ExpectEnergy(energies[i], sum);
        ExpectEnergy(doubled[i * stride + f] / 2, sum);
        EXPECT_TRUE(i == 0 || doubled.Untouched(i * stride - 1, i * stride));
      }
    }
  }

 private:
  void ExpectEnergy(float actual, double sum) const {
    if (std::isnan(sum)) {
      EXPECT_TRUE(std::isnan(actual));
    } else {
      EXPECT_NEAR(actual, std::max<double>(sum, floor_), 1e-6 * sum);
    }
  }
};

}  // namespace quern::test

#endif

#ifndef QUERN_TEST_TESTERS_MIX_H
#define QUERN_TEST_TESTERS_MIX_H

#include <numeric>
#include <utility>

#include "src/ukernels/audio/f32_mix/mix.h"
#include "test/testers/run.h"

namespace quern::test {

class MixMicrokernelTester : public RunTester {
 public:
  using RunTester::RunTester;

  void TestF32(const quern_f32_mix_config& config) const { Test(config.from_f32); }
  void TestI16(const quern_f32_mix_config& config) const { Test(config.from_i16); }

 private:
  template <typename T>
  void Test(void (*kernel)(const quern_mix*, size_t, const T*, float*)) const {
    for (const size_t channels : {1, 2, 3, 19}) {
      const std::vector<float> values = Random(Seed()).Floats(count_ * channels, -32768, 32767);
      const GuardedBuffer<T> x(std::vector<T>(values.begin(), values.end()), guard_);
      for (const auto& [first, end] :
           {std::pair<size_t, size_t>{0, channels}, {0, 1}, {channels - 1, channels}}) {
        const quern_mix mix = {channels, first, end, 0.3f};
        const GuardedBuffer<float> y(count_, guard_);
        kernel(&mix, count_, x.data(), y.data());
        ExpectEach(y, [&](size_t i) {
          const T* frame = x.data() + i * channels;
          return std::accumulate(frame + mix.first, frame + mix.end, 0.0f) * mix.scale;
        });
      }
    }
  }
};

}  // namespace quern::test

#endif

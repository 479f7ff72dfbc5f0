#ifndef QUERN_TEST_TESTERS_INT8_QUANTIZE_H
#define QUERN_TEST_TESTERS_INT8_QUANTIZE_H

#include "src/ukernels/elementwise/i8_quantize/quantize.h"
#include "test/references/int8-layers.h"
#include "test/support/int8-layers.h"
#include "test/testers/run.h"

namespace quern::test {

class Int8QuantizeTester : public RunTester {
 public:
  using RunTester::RunTester;

  void Quantize(const quern_i8_quantize_config& config) const {
    Random random(Seed());
    const quern_quantization q = RandomQuantization(random);
    const GuardedBuffer<float> x(count_, guard_);
    for (float& value : x) {
      const float tie = (std::floor(random.Float(-260, 260)) + 0.5f) * q.scale;
      value = random.Between(0, count_) != 0
                  ? random.Pick({tie, std::nextafter(tie, 0.0f), random.Float(-9, 9)})
                  : random.Pick({NAN, INFINITY, -INFINITY, -NAN, 1e20f, -3e38f,
                                 random.Float(-3e7f, 3e7f) * q.scale, 0.49999997f * q.scale});
    }
    const GuardedBuffer<int8_t> y(count_, guard_);
    for (const auto rounding : {quern_int8_rounding_float, quern_int8_rounding_fixed}) {
      config.quantize[rounding](count_, x.data(), y.data(), q);
      for (size_t i = 0; i < count_; i++) {
        ASSERT_EQ(y[i], ReferenceQuantize(x[i], q, rounding)) << x[i] << " at " << i;
      }
    }
  }

  void Dequantize(const quern_i8_quantize_config& config) const {
    Random random(Seed());
    const quern_quantization q = RandomQuantization(random);
    const GuardedBuffer<int8_t> x(FullRangeInt8(random, count_), guard_);
    const GuardedBuffer<float> y(count_, guard_);
    config.dequantize(count_, x.data(), y.data(), q);
    ExpectEach(y, [&](size_t i) { return static_cast<float>(x[i] - q.zero_point) * q.scale; });
  }
};

}  // namespace quern::test

#endif

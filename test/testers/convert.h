#ifndef QUERN_TEST_TESTERS_CONVERT_H
#define QUERN_TEST_TESTERS_CONVERT_H

#include <gtest/gtest.h>

#include <vector>

#include "src/ukernels/elementwise/f32_convert/convert.h"
#include "test/references/convert.h"
#include "test/support/guarded-buffer.h"
#include "test/support/setter.h"

namespace quern::test {

class ConvertMicrokernelTester {
  QUERN_SETTER(size_t, batch, 1)
  QUERN_SETTER(size_t, period, 0)
  QUERN_SETTER(bool, nearest, true)
  // For the types of four bytes.
  QUERN_SETTER(bool, inplace, false)

  // Both directions, for every type.
  void Test(const quern_f32_convert_config& config) const {
    Random random(batch_ + period_);
    std::vector<float> scale = random.Floats(period_ + QUERN_CONVERT_MAX_TILE, -2, 2);
    std::vector<float> offset = random.Floats(scale.size(), -100, 100);
    std::copy_n(scale.data(), period_ != 0 ? QUERN_CONVERT_MAX_TILE : 0, &scale[period_]);
    std::copy_n(offset.data(), period_ != 0 ? QUERN_CONVERT_MAX_TILE : 0, &offset[period_]);
    const quern_scaling scaling = {scale.data(), offset.data(), period_, nearest_};
    for (const quern_type type : kAllTypes) {
      Check(config, type, quern_type_f32, Element(type).RandomBytes(random, batch_), scaling);
      Check(config, quern_type_f32, type, Element(quern_type_f32).RandomBytes(random, batch_),
            scaling);
    }
  }

  // Each type's limits and ties, with the floats on either side, and infinities and NaNs.
  void TestSpecialValues(const quern_f32_convert_config& config) const {
    std::vector<uint32_t> bits = {0x7FC00000, 0x7F800001, 0x7FFFFFFF, 0xFFFFFFFF};
    for (const float x :
         {0x1p-149f, 0x1p-25f, 0x3p-25f, 0x1p-14f, 0.5f,    1.5f,        2.5f,           127.5f,
          128.5f,    255.5f,   257.0f,   259.0f,   2049.0f, 2051.0f,     32767.5f,       32768.5f,
          65520.0f,  65535.5f, 0x1p23f,  0x1p31f,  0x1p32f, 0x1.ffp127f, 0x1.fffffep127f}) {
      for (const uint32_t near : {BitsOf(x) - 1, BitsOf(x), BitsOf(x) + 1}) {
        bits.insert(bits.end(), {near, near | 0x80000000});
      }
    }
    // Twice, so that the main loop meets them all.
    std::vector<uint8_t> bytes(8 * bits.size());
    std::memcpy(bytes.data(), bits.data(), bytes.size() / 2);
    std::memcpy(&bytes[bytes.size() / 2], bits.data(), bytes.size() / 2);
    quern_scaling scaling = *quern_no_scaling();
    scaling.nearest = nearest_;
    for (const quern_type type : kAllTypes) {
      Check(config, quern_type_f32, type, bytes, scaling);
      Check(config, type, quern_type_f32, bytes, scaling);
    }
  }

 private:
  void Check(const quern_f32_convert_config& config, quern_type from, quern_type to,
             const std::vector<uint8_t>& bytes, const quern_scaling& scaling) const {
    const size_t count = bytes.size() / Element(from).Size();
    const Guard guard = kBothGuards[count / 2 % 2];
    const GuardedBuffer<uint8_t> input(bytes, guard);
    const GuardedBuffer<uint8_t> output(count * Element(to).Size(), guard);
    uint8_t* result = inplace_ && output.size() == input.size() ? input.data() : output.data();
    (to == quern_type_f32 ? config.to_f32[from] : config.from_f32[to])(count, input.data(), result,
                                                                       &scaling);
    for (size_t i = 0; i < count; i++) {
      const size_t entry = scaling.period != 0 ? i % scaling.period : 0;
      const double x = Element(from).Load(bytes.data(), static_cast<ptrdiff_t>(i));
      ASSERT_PRED2(SameValue, Element(to).Load(result, static_cast<ptrdiff_t>(i)),
                   ReferenceConvert(x, scaling.scale[entry], scaling.offset[entry], to, nearest_))
          << x << " from type " << from << " to " << to << ", at " << i << " of " << count;
    }
  }
};

}  // namespace quern::test

#endif

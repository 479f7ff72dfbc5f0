#ifndef QUERN_TEST_TESTERS_VCONVERT_H
#define QUERN_TEST_TESTERS_VCONVERT_H

#include <gtest/gtest.h>

#include "quern/convert-ukernel.h"
#include "test/references/convert.h"
#include "test/support/guarded-buffer.h"

namespace quern::test {

// With 0 channels there is no plan. The seed chooses the scaling, the guard, and whether to work in
// place where the types allow.
inline void TestVconvert(const quern_vconvert_config& config, quern_type from, quern_type to,
                         size_t count, size_t channels, uint64_t seed) {
  SCOPED_TRACE(testing::Message() << count << " of type " << from << " to " << to << ", "
                                  << channels << " channels");
  Random random(seed);
  const Guard guard = kBothGuards[seed % 2];
  const Element in(from);
  const Element out(to);
  const GuardedBuffer<float> scales(random.Floats(channels, -2, 2), guard);
  const GuardedBuffer<float> offsets(random.Floats(channels, -9, 9), guard);
  quern_convert_scaling scaling = quern_default_convert_scaling();
  const GuardedBuffer<char> plan(channels != 0 ? 1 + config.plan_size(channels) : 0, guard);
  if (channels != 0) {
    scaling.channels = channels;
    scaling.scales = random.Between(0, 3) != 0 ? scales.data() : nullptr;
    scaling.offsets = random.Between(0, 3) != 0 ? offsets.data() : nullptr;
    scaling.rounding = random.Pick({quern_rounding_nearest_even, quern_rounding_truncate});
    config.plan(&scaling, plan.data() + 1);
  }
  std::vector<uint8_t> values = in.RandomBytes(random, count);
  const double specials[] = {NAN, -0.0, INFINITY, -INFINITY};
  for (ptrdiff_t i = 0; i < 4 && count > 8; i++) {
    in.Store(values.data(), 2 * i, specials[i]);
  }
  const GuardedBuffer<uint8_t> input(values, guard);
  const GuardedBuffer<uint8_t> separate(count * out.Size(), guard);
  uint8_t* output = in.Size() == out.Size() && random.Coin() ? input.data() : separate.data();
  config.ukernel(count, from, input.data(), channels != 0 ? plan.data() + 1 : nullptr, to, output);

  for (size_t i = 0; i < count; i++) {
    const double x = in.Load(values.data(), static_cast<ptrdiff_t>(i));
    const double expected =
        channels == 0 ? out.Cast(static_cast<float>(x))
                      : ReferenceConvert(x, scaling.scales != nullptr ? scales[i % channels] : 1,
                                         scaling.offsets != nullptr ? offsets[i % channels] : 0, to,
                                         scaling.rounding == quern_rounding_nearest_even);
    const double actual = out.Load(output, static_cast<ptrdiff_t>(i));
    ASSERT_TRUE(SameValue(actual, expected)) << actual << " for " << expected << " at " << i;
  }
}

}  // namespace quern::test

#endif

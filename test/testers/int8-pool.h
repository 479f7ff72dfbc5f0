#ifndef QUERN_TEST_TESTERS_INT8_POOL_H
#define QUERN_TEST_TESTERS_INT8_POOL_H

#include "src/ukernels/channelwise/i8_pool/pool.h"
#include "test/references/int8-layers.h"
#include "test/support/int8-layers.h"
#include "test/testers/run.h"

namespace quern::test {

class Int8PoolTester : public RunTester {
 public:
  using RunTester::RunTester;

  void Max(const quern_i8_pool_config& config) const { Test(config, quern_pooling_max); }
  void Average(const quern_i8_pool_config& config) const {
    Test(config, count_ % 3 == 0 ? quern_pooling_average_with_padding : quern_pooling_average);
  }

 private:
  // The count is the channels. Two pixels lie along one axis of the region, and share taps.
  void Test(const quern_i8_pool_config& config, quern_pooling pooling) const {
    Random random(Seed());
    quern_pool_options options = RandomPooling(random, pooling);
    options.kernel_height = options.kernel_width = 3;
    const size_t rows = random.Pick({0, 1, 1, 2, 2, 2, 3});
    const size_t columns = random.Between(1, 3);
    const size_t row_size = (columns + 1) * count_;
    const GuardedBuffer<int8_t> x(FullRangeInt8(random, rows * row_size), guard_);
    const GuardedBuffer<int8_t> y(2 * count_, guard_);
    quern_region region = {};
    region.images.count = region.rows.count = region.columns.count = 1;
    *random.Pick({&region.images, &region.rows, &region.columns}) = {2, count_, count_, 0};
    region.tap_rows = {rows, row_size, 0};
    region.tap_columns = {columns, count_, 0};
    region.channels = count_;
    region.input = x.data();
    region.output = y.data();
    const quern_pool_method method = quern_window_method(&options);
    const quern_pool_plan plan = quern_plan_pool(&options, method, rows * columns);
    config.ukernels[method](&region, &plan);

    std::vector<int32_t> window(rows * columns);
    for (size_t i = 0; i < y.size(); i++) {
      for (size_t tap = 0; tap < window.size(); tap++) {
        window[tap] = int32_t{x[i + tap / columns * row_size + tap % columns * count_]};
      }
      ASSERT_EQ(y[i], ReferencePool(options, window)) << i << " of " << count_ << " channels";
    }
  }
};

}  // namespace quern::test

#endif

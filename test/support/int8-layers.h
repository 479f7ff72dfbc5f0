// Seeded options for the int8 layers that have no weights.
#ifndef QUERN_TEST_SUPPORT_INT8_LAYERS_H
#define QUERN_TEST_SUPPORT_INT8_LAYERS_H

#include "quern/int8-binary.h"
#include "src/ukernels/channelwise/i8_pool/pool.h"
#include "test/support/int8.h"

namespace quern::test {

// Round scales make ties.
inline quern_quantization RandomQuantization(Random& random) {
  return {random.Pick({0.0625f, 0.125f, 0.03f, 0.06f, random.Float(0.02f, 0.2f)}),
          random.Pick({-128, 127, 0, 0, -3, 11, 50})};
}

// Now and then far from the output's, on either side, though within the limit.
inline quern_quantization RandomInputQuantization(Random& random) {
  quern_quantization q = RandomQuantization(random);
  q.scale *= random.Between(0, 7) != 0 ? 1 : random.Pick({1e-12f, 1e-7f, 1e-3f, 200.0f, 1600.0f});
  return q;
}

template <typename Options>
void DrawOutput(Random& random, Options& options) {
  options.output = RandomQuantization(random);
  options.output_min = random.Pick({-128, -128, -30});
  options.output_max = random.Pick({127, 127, 100});
  options.rounding = random.Pick({quern_int8_rounding_float, quern_int8_rounding_fixed});
}

inline quern_int8_binary_options RandomBinary(Random& random, quern_binary_operation operation) {
  quern_int8_binary_options options = quern_default_int8_binary_options();
  options.operation = operation;
  options.a = RandomInputQuantization(random);
  options.b = RandomInputQuantization(random);
  DrawOutput(random, options);
  options.b.scale /= operation == quern_binary_operation_multiply ? 8 : 1;
  return options;
}

// The maximum of a 2×2 window with stride 2.
inline quern_pool_options PlainPooling() {
  quern_pool_options o = {};
  o.kernel_height = o.kernel_width = o.stride_height = o.stride_width = 2;
  o.dilation_height = o.dilation_width = 1;
  o.output_min = INT8_MIN;
  o.output_max = INT8_MAX;
  return o;
}

// All but the channels and the window.
inline quern_pool_options RandomPooling(Random& random, quern_pooling pooling) {
  quern_pool_options options = PlainPooling();
  options.pooling = pooling;
  DrawOutput(random, options);
  options.input = random.Between(0, 2) == 0 ? options.output : RandomInputQuantization(random);
  return options;
}

}  // namespace quern::test

#endif

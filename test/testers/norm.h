#ifndef QUERN_TEST_TESTERS_NORM_H
#define QUERN_TEST_TESTERS_NORM_H

#include "quern/norm.h"
#include "test/testers/rows.h"

namespace quern::test {

inline void TestLayerNorm(const quern_f32_norm_config& config, const Rows& x) {
  const size_t count = x[0].size();
  const GuardedBuffer<float> weight(Random(1).Floats(count, -2, 2), kBothGuards[count % 2]);
  const GuardedBuffer<float> bias(Random(2).Floats(count), kBothGuards[1 - count % 2]);
  for (const float epsilon : {1e-5f, 0.0f}) {
    TestRows(
        x,
        [&](size_t rows, const float* input, size_t stride, auto... output) {
          config.layer_norm(rows, count, input, stride, weight.data(), bias.data(), output...,
                            epsilon);
        },
        [&](const auto& row) {
          return ReferenceLayerNorm(row, weight.data(), bias.data(), epsilon);
        });
  }
}

inline void TestRmsNorm(const quern_f32_norm_config& config, const Rows& x) {
  const size_t count = x[0].size();
  const GuardedBuffer<float> weight(Random(1).Floats(count, -2, 2), kBothGuards[count % 2]);
  for (const float epsilon : {1e-6f, 0.0f}) {
    TestRows(
        x,
        [&](size_t rows, const float* input, size_t stride, auto... output) {
          config.rms_norm(rows, count, input, stride, weight.data(), output..., epsilon);
        },
        [&](const auto& row) { return ReferenceRmsNorm(row, weight.data(), epsilon); });
  }
}

}  // namespace quern::test

#endif

#ifndef QUERN_TEST_TESTERS_SOFTMAX_H
#define QUERN_TEST_TESTERS_SOFTMAX_H

#include "quern/softmax.h"
#include "test/testers/rows.h"

namespace quern::test {

inline void TestSoftmax(const quern_f32_softmax_config& config, const Rows& x) {
  const auto call = [&](size_t rows, auto... buffers) {
    config.ukernel(rows, x[0].size(), buffers...);
  };
  TestRows(x, call, ReferenceSoftmax);
}

}  // namespace quern::test

#endif

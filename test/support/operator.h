// Operators that a test expects to work.
#ifndef QUERN_TEST_SUPPORT_OPERATOR_H
#define QUERN_TEST_SUPPORT_OPERATOR_H

#include <gtest/gtest.h>

#include <memory>

#include "quern/base.h"

namespace quern::test {

inline void ExpectSuccess(quern_status status) {
  EXPECT_EQ(status, quern_status_success) << quern_status_string(status);
}

template <typename Op, typename Create, typename Options, typename... Arguments>
std::unique_ptr<Op, void (*)(Op*)> Make(Create create, void (*destroy)(Op*), const Options& options,
                                        Arguments... arguments) {
  Op* op = nullptr;
  ExpectSuccess(create(&options, arguments..., &op));
  return {op, destroy};
}

}  // namespace quern::test

#endif

#ifndef QUERN_TEST_REFERENCES_BINARY_H
#define QUERN_TEST_REFERENCES_BINARY_H

#include "quern/binary.h"

namespace quern::test {

inline constexpr quern_binary_operation kBinaryOperations[] = {
    quern_binary_operation_add, quern_binary_operation_multiply, quern_binary_operation_subtract,
    quern_binary_operation_divide};

inline float ReferenceBinary(quern_binary_operation operation, float a, float b) {
  const float results[] = {a + b, a * b, a - b, a / b};
  return results[operation];
}

}  // namespace quern::test

#endif

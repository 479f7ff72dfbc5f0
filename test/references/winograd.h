#ifndef QUERN_TEST_REFERENCES_WINOGRAD_H
#define QUERN_TEST_REFERENCES_WINOGRAD_H

#include <cstddef>

namespace quern::test {

// What a weight's tap contributes at a point: the point to the power of the tap.
inline double WinogradFactor(size_t point, size_t tap) {
  constexpr double kFinitePoints[] = {0, 1, -1, 2, -2, 0.5, -0.5};
  if (point == 0) {
    return tap == 2 ? 1 : 0;
  }
  const double p = kFinitePoints[point - 1];
  return tap == 0 ? 1 : tap == 1 ? p : p * p;
}

}  // namespace quern::test

#endif

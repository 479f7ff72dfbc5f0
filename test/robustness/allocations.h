// Watches the library's allocator, which the linker's --wrap sends here.
#ifndef QUERN_TEST_ROBUSTNESS_ALLOCATIONS_H
#define QUERN_TEST_ROBUSTNESS_ALLOCATIONS_H

#include <cstddef>
#include <cstdint>

namespace quern::test {

struct Allocations {
  size_t attempts = 0;
  size_t live = 0;
  // The attempt that fails. So does any for more than a few megabytes.
  size_t failing_attempt = SIZE_MAX;
};

// Those of the calling thread.
Allocations& ThreadAllocations();

}  // namespace quern::test

#endif

#include "test/robustness/allocations.h"

namespace quern::test {

Allocations& ThreadAllocations() {
  thread_local Allocations allocations;
  return allocations;
}

extern "C" {

void* __real_quern_allocate(size_t count, size_t element_size);
void __real_quern_free(void* memory);

void* __wrap_quern_allocate(size_t count, size_t element_size) {
  Allocations& allocations = ThreadAllocations();
  size_t size = 0;
  if (allocations.attempts++ == allocations.failing_attempt ||
      __builtin_mul_overflow(count, element_size, &size) || size > 4 << 20) {
    return nullptr;
  }
  allocations.live++;
  return __real_quern_allocate(count, element_size);
}

void __wrap_quern_free(void* memory) {
  ThreadAllocations().live -= memory != nullptr;
  __real_quern_free(memory);
}

}  // extern "C"
}  // namespace quern::test

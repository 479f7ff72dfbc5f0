#include "test/support/guarded-buffer.h"

#include <gtest/gtest.h>

#include <cstring>
#include <map>

#include "test/support/pages.h"

namespace quern::test {
namespace {

// Small mappings are reused: making one costs far more than a kernel call, above all under qemu.
constexpr size_t kLargestReused = size_t{256} * 1024;
std::multimap<size_t, unsigned char*>& SpareMappings() {
  thread_local std::multimap<size_t, unsigned char*> spare;
  return spare;
}

unsigned char* TakeMapping(size_t size) {
  const auto spare = SpareMappings().extract(size);
  return spare ? spare.mapped() : MapBetweenGuards(size);
}

bool IsFresh(const unsigned char* bytes, size_t size) {
  return size == 0 || (bytes[0] == 0xFF && std::memcmp(bytes, bytes + 1, size - 1) == 0);
}

}  // namespace

GuardedBytes::GuardedBytes(size_t size, Guard guard)
    : size_(size),
      usable_size_((size + PageSize() - 1) / PageSize() * PageSize()),
      usable_(TakeMapping(usable_size_)),
      data_(guard == Guard::kBefore ? usable_ : usable_ + usable_size_ - size) {
  std::memset(usable_, 0xFF, usable_size_);
}

GuardedBytes::~GuardedBytes() {
  const size_t margin = kGuardsFault ? 0 : PageSize();
  EXPECT_TRUE(IsFresh(usable_ - margin, data_ - usable_ + margin) &&
              IsFresh(data_ + size_, usable_ + usable_size_ - (data_ + size_) + margin))
      << "a write outside the buffer";
  if (usable_size_ <= kLargestReused) {
    SpareMappings().emplace(usable_size_, usable_);
  } else {
    Unmap(usable_, usable_size_);
  }
}

}  // namespace quern::test

#include "test/support/guarded-buffer.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <new>

namespace quern::test {
namespace {

size_t PageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

// Small mappings are reused: making one costs far more than a kernel call, above all under qemu.
constexpr size_t kLargestReused = size_t{256} * 1024;
std::multimap<size_t, unsigned char*>& SpareMappings() {
  thread_local std::multimap<size_t, unsigned char*> spare;
  return spare;
}

unsigned char* MapBetweenGuards(size_t size) {
  if (auto spare = SpareMappings().extract(size)) {
    return spare.mapped();
  }
  void* mapping =
      mmap(nullptr, size + 2 * PageSize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) {
    throw std::bad_alloc();
  }
  unsigned char* usable = static_cast<unsigned char*>(mapping) + PageSize();
  if (size != 0 && mprotect(usable, size, PROT_READ | PROT_WRITE) != 0) {
    throw std::bad_alloc();
  }
  return usable;
}

bool IsFresh(const unsigned char* bytes, size_t size) {
  return size == 0 || (bytes[0] == 0xFF && std::memcmp(bytes, bytes + 1, size - 1) == 0);
}

}  // namespace

GuardedBytes::GuardedBytes(size_t size, Guard guard)
    : size_(size),
      usable_size_((size + PageSize() - 1) / PageSize() * PageSize()),
      usable_(MapBetweenGuards(usable_size_)),
      data_(guard == Guard::kBefore ? usable_ : usable_ + usable_size_ - size) {
  std::memset(usable_, 0xFF, usable_size_);
}

GuardedBytes::~GuardedBytes() {
  EXPECT_TRUE(IsFresh(data_ == usable_ ? data_ + size_ : usable_, usable_size_ - size_))
      << "a write outside the buffer";
  if (usable_size_ <= kLargestReused) {
    SpareMappings().emplace(usable_size_, usable_);
  } else {
    munmap(usable_ - PageSize(), usable_size_ + 2 * PageSize());
  }
}

}  // namespace quern::test

#include "test/support/pages.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#if defined(_WIN32)
#include <windows.h>
#elif !defined(__wasm__)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace quern::test {
namespace {

void Require(bool has_room) {
  if (!has_room) {
    std::fputs("no memory for a guarded buffer\n", stderr);
    std::abort();
  }
}

}  // namespace

#if defined(_WIN32)
size_t PageSize() { return 4096; }

unsigned char* MapBetweenGuards(size_t size) {
  void* mapping = VirtualAlloc(nullptr, size + 2 * PageSize(), MEM_RESERVE, PAGE_NOACCESS);
  Require(mapping != nullptr);
  unsigned char* usable = static_cast<unsigned char*>(mapping) + PageSize();
  Require(size == 0 || VirtualAlloc(usable, size, MEM_COMMIT, PAGE_READWRITE) != nullptr);
  return usable;
}

void Unmap(unsigned char* usable, size_t) { VirtualFree(usable - PageSize(), 0, MEM_RELEASE); }

#elif defined(__wasm__)
size_t PageSize() { return 256; }

unsigned char* MapBetweenGuards(size_t size) {
  void* mapping = std::aligned_alloc(PageSize(), size + 2 * PageSize());
  Require(mapping != nullptr);
  std::memset(mapping, 0xFF, size + 2 * PageSize());
  return static_cast<unsigned char*>(mapping) + PageSize();
}

void Unmap(unsigned char* usable, size_t) { std::free(usable - PageSize()); }

#else
size_t PageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

unsigned char* MapBetweenGuards(size_t size) {
  void* mapping =
      mmap(nullptr, size + 2 * PageSize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Require(mapping != MAP_FAILED);
  unsigned char* usable = static_cast<unsigned char*>(mapping) + PageSize();
  Require(size == 0 || mprotect(usable, size, PROT_READ | PROT_WRITE) == 0);
  return usable;
}

void Unmap(unsigned char* usable, size_t size) {
  munmap(usable - PageSize(), size + 2 * PageSize());
}
#endif

}  // namespace quern::test

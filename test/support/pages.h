// Memory between two guard pages, on each system.
#ifndef QUERN_TEST_SUPPORT_PAGES_H
#define QUERN_TEST_SUPPORT_PAGES_H

#include <cstddef>

namespace quern::test {

// WebAssembly cannot protect a page, so there the guards are 0xFF bytes for the caller to check.
#if defined(__wasm__)
inline constexpr bool kGuardsFault = false;
#else
inline constexpr bool kGuardsFault = true;
#endif

size_t PageSize();

// `size` is whole pages. Aborts if there is no room.
unsigned char* MapBetweenGuards(size_t size);
void Unmap(unsigned char* usable, size_t size);

}  // namespace quern::test

#endif

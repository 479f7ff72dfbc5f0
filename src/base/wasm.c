// WebAssembly, under WASI or Emscripten.
#include "src/base/platform.h"

#if defined(__wasm__)
#include <stdatomic.h>
#include <stdlib.h>
#if defined(QUERN_RELAXED_SIMD)
#include <wasm_simd128.h>
#endif

// It spins, since a browser's main thread may not wait.
void quern_platform_once(void (*initialize)(void)) {
  static atomic_flag is_claimed = ATOMIC_FLAG_INIT;
  static atomic_bool is_done;
  if (!atomic_flag_test_and_set(&is_claimed)) {
    initialize();
    is_done = true;
  }
  while (!is_done) {
  }
}

void* quern_platform_allocate(size_t size, size_t alignment) {
  return aligned_alloc(alignment, size);
}

void quern_platform_free(void* memory) { free(memory); }

size_t quern_platform_huge_page_size(void) { return 0; }

const char* quern_platform_environment(const char* name) { return getenv(name); }

bool quern_platform_can_run_cpuinfo(void) { return false; }

#if defined(QUERN_RELAXED_SIMD)
// An engine may round a relaxed multiply-add once or twice, but must do the same every time.
__attribute__((target("relaxed-simd"))) static bool rounds_once(void) {
  // The square is 1 + 2^-22 + 2^-46, whose last term an f32 cannot hold.
  static volatile float root = 0x1.000002p0f;
  const v128_t x = wasm_f32x4_splat(root);
  const v128_t rounded = wasm_f32x4_splat(0x1.000004p0f);
  const v128_t above = wasm_f32x4_relaxed_madd(x, x, wasm_f32x4_neg(rounded));
  const v128_t below = wasm_f32x4_relaxed_nmadd(x, x, rounded);
  return wasm_f32x4_extract_lane(above, 0) > 0 && wasm_f32x4_extract_lane(below, 0) < 0;
}
#else
static bool rounds_once(void) { return false; }
#endif

bool quern_platform_read_hwcaps(uint64_t hwcaps[2]) {
  hwcaps[0] = rounds_once();
  hwcaps[1] = 0;
  return true;
}

#endif

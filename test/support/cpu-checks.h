// What the `test` expressions of src/simd/targets.toml can use. They take their bits from the
// compiler's and the system's headers, and share nothing with dispatch.
#ifndef QUERN_TEST_SUPPORT_CPU_CHECKS_H
#define QUERN_TEST_SUPPORT_CPU_CHECKS_H

#if defined(__linux__)
#include <sys/auxv.h>
#endif

#if defined(__x86_64__)
#include <cpuid.h>

namespace quern::test {

struct CpuidLeaf {
  unsigned eax, ebx, ecx, edx;
};

inline CpuidLeaf Cpuid(unsigned leaf, unsigned subleaf) {
  CpuidLeaf found{};
  __get_cpuid_count(leaf, subleaf, &found.eax, &found.ebx, &found.ecx, &found.edx);
  return found;
}

}  // namespace quern::test
#endif

#if defined(QUERN_RELAXED_SIMD)
#include <wasm_simd128.h>

namespace quern::test {

// 4097² is odd and above 2^24.
__attribute__((target("relaxed-simd"))) inline bool RelaxedMaddIsFused() {
  const volatile float root = 4097;
  const v128_t x = wasm_f32x4_splat(root);
  const v128_t rest = wasm_f32x4_relaxed_madd(x, x, wasm_f32x4_splat(-4096.0f * 4098.0f));
  return wasm_f32x4_extract_lane(rest, 0) == 1;
}

}  // namespace quern::test
#endif

#endif

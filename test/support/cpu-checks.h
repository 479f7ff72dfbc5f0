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

#endif

#include "test/support/variants.h"

#include <cstdlib>
#include <map>
#include <sstream>
#include <string>

namespace quern::test {
namespace {

// Asks the compiler's run time, so that a fault in dispatch cannot excuse its own skips.
std::map<std::string, bool> Available() {
  const char* variable = std::getenv("QUERN_MAX_ISA");
  const std::string cap = variable != nullptr ? variable : "";
#if QUERN_ARCH_X86_64
  const bool sse41 = cap != "scalar" && __builtin_cpu_supports("sse4.1");
  const bool avx2 =
      sse41 && cap != "sse41" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && cap != "avx2" && __builtin_cpu_supports("avx512cd") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  return {{"scalar", true},
          {"sse41", sse41},
          {"avx2", avx2},
          {"avx512", avx512},
          {"avx512vnni", __builtin_cpu_supports("avx512vnni")},
          {"avx512vbmi", __builtin_cpu_supports("avx512vbmi")}};
#else
  return {{"scalar", true}, {"neon", cap != "scalar"}};
#endif
}

}  // namespace

void ReportMissingVariant(const char* name, const char* needs) {
  std::istringstream words(needs);
  for (std::string need; words >> need;) {
    if (!Available().at(need)) {
      GTEST_SKIP() << "needs " << need;
    }
  }
  FAIL() << name << " can run here, but dispatch does not list it";
}

}  // namespace quern::test
